silpil_test(tools_test sil_tools)
