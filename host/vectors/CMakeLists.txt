find_path(SILPIL_RANDOM123_INCLUDE Random123/threefry.h REQUIRED)

silpil_library(sil_vectors sil_numbers sil_host_support sil_fmt)
target_include_directories(sil_vectors SYSTEM PRIVATE ${SILPIL_RANDOM123_INCLUDE})
target_compile_options(sil_vectors PRIVATE -O3 -fno-trapping-math)
