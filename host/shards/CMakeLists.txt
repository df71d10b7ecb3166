silpil_library(sil_shards sil_runner)
