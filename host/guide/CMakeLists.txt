silpil_library(sil_guide COLD sil_examine)
