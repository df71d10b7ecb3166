silpil_test(suite_test sil_code)
