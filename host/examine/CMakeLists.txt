silpil_library(sil_examine sil_explain sil_reference sil_vectors)
file(GLOB checks CONFIGURE_DEPENDS checks/*.cpp)
target_sources(sil_examine PRIVATE ${checks})
