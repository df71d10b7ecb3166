silpil_library(sil_test_support sil_os)
set_source_files_properties(locations.cpp PROPERTIES COMPILE_DEFINITIONS
  "SIL_SOURCE_ROOT=\"${PROJECT_SOURCE_DIR}\";SIL_BUILD_ROOT=\"${PROJECT_BINARY_DIR}\"")
