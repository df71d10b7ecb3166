silpil_library(sil_worker sil_worker_proto sil_wire sil_os fmt::fmt-header-only)
