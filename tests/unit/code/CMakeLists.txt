silpil_test(code_test sil_code)
