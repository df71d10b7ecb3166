silpil_library(sil_cpu_toolchain sil_build sil_cxx fmt::fmt-header-only)
