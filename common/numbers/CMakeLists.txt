silpil_library(sil_numbers sil_base)
target_compile_options(sil_numbers PRIVATE -O3)
