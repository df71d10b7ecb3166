silpil_library(sil_init COLD sil_source sil_target sil_suite nlohmann_json::nlohmann_json)
