silpil_library(sil_code sil_suite sil_result sil_source sil_codegen sil_fmt nlohmann_json::nlohmann_json)
