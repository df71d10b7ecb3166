silpil_library(sil_store sil_data sil_os)
