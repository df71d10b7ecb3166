silpil_library(sil_init sil_source sil_target sil_suite nlohmann_json::nlohmann_json)
