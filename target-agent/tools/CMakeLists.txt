silpil_library(sil_tools COLD sil_build sil_supervise)
