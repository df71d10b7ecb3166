silpil_library(sil_store sil_numbers sil_os)
