silpil_library(sil_cpu_toolchain sil_os fmt::fmt-header-only)
