silpil_library(sil_supervise sil_worker_proto sil_wire sil_os fmt::fmt-header-only Boost::headers)
