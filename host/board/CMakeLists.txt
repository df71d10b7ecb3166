silpil_library(sil_board COLD sil_target sil_suite sil_toml nlohmann_json::nlohmann_json)
target_compile_definitions(sil_board PRIVATE SIL_RELEASE="${PROJECT_VERSION}")
