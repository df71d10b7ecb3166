silpil_library(sil_result)
