silpil_library(sil_source sil_os)
