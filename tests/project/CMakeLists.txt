silpil_library(sil_test_project sil_test_support GTest::gmock nlohmann_json::nlohmann_json
  fmt::fmt-header-only)
target_compile_options(sil_test_project PRIVATE -O0)
add_dependencies(sil_test_project sil pil)
