silpil_library(sil_host_support Threads::Threads)
