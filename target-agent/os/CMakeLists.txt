silpil_library(sil_os sil_data Threads::Threads Boost::headers)
add_dependencies(sil_os sil-observer)
