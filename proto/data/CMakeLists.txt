silpil_library(sil_data sil_crypto)
target_compile_options(sil_data PRIVATE -O3)
