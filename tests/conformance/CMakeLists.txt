silpil_test(conformance_test sil_data)
add_dependencies(conformance_test sil)
