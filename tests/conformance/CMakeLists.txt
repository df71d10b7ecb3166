silpil_test(conformance_test sil_data nlohmann_json::nlohmann_json)
add_dependencies(conformance_test sil)
