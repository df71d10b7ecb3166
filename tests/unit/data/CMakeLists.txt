silpil_test(data_test sil_wire)
