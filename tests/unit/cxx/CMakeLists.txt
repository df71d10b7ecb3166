silpil_test(cxx_test sil_cxx)
