silpil_library(sil_base sil_crypto Boost::headers Threads::Threads)
target_compile_definitions(sil_base PRIVATE SIL_RELEASE="${PROJECT_VERSION}")
