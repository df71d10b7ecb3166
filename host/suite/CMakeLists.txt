silpil_library(sil_suite sil_vectors sil_toml)
