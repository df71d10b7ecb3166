silpil_test(codegen_test sil_codegen sil_fmt)
