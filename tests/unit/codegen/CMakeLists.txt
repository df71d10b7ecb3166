silpil_test(codegen_test sil_codegen fmt::fmt-header-only)
