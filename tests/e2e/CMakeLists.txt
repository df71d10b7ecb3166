silpil_test(e2e_test nlohmann_json::nlohmann_json Boost::headers sil_pugixml)
add_dependencies(e2e_test sil pil)
