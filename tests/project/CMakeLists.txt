silpil_library(sil_test_project COLD sil_test_support GTest::gmock nlohmann_json::nlohmann_json
  sil_fmt)
target_compile_options(sil_test_project PRIVATE -O0)
add_dependencies(sil_test_project sil pil)
