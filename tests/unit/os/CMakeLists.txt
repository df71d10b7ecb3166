silpil_test(os_test sil_os)
