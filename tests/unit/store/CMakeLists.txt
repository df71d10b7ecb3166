silpil_test(store_test sil_store)
