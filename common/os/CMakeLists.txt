silpil_library(sil_os sil_base Boost::headers)
add_dependencies(sil_os sil-observer)
