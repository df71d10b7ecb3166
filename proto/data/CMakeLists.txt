silpil_library(sil_data sil_crypto Threads::Threads)
target_compile_options(sil_data PRIVATE -O3)
