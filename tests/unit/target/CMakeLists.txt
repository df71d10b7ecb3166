silpil_test(target_test sil_target)
