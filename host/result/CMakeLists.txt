silpil_library(sil_result fmt::fmt-header-only)
