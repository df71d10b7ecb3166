silpil_library(sil_wire sil_run_proto sil_data)
