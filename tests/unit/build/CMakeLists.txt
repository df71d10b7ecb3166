silpil_test(build_test sil_build sil_cuda)
