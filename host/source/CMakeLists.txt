silpil_library(sil_source)
