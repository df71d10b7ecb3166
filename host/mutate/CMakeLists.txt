silpil_library(sil_mutate COLD sil_session sil_report sil_source)
