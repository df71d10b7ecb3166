silpil_test(init_test sil_init)
