silpil_test(layers_test)
