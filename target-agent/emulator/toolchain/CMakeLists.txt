silpil_library(sil_cpu_toolchain sil_build fmt::fmt-header-only)
