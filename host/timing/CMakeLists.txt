silpil_library(sil_timing sil_numbers sil_result sil_fmt)
