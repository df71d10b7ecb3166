silpil_library(sil_passes COLD sil_examine sil_timing)
