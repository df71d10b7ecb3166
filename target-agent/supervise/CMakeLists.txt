silpil_library(sil_supervise sil_worker_proto sil_wire sil_os sil_fmt Boost::headers)
