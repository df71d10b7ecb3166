silpil_library(sil_os Threads::Threads Boost::headers)
