silpil_library(sil_cxx)
