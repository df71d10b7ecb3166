silpil_library(sil_source sil_cxx sil_os)
