silpil_library(sil_result sil_os fmt::fmt-header-only)
