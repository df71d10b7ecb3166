silpil_library(sil_result sil_os sil_fmt)
