silpil_library(sil_base sil_crypto Threads::Threads)
