silpil_test(shards_test sil_shards)
