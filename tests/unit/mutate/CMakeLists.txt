silpil_test(mutate_test sil_mutate)
