silpil_library(sil_shards COLD sil_schedule)
