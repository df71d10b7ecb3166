# One archive that needs nothing else, since users link it.
set(os ${PROJECT_SOURCE_DIR}/common/os)
silpil_library(silpil nlohmann_json::nlohmann_json)
foreach(name control_group descriptor file_in_pieces files process resource_limits system)
  target_sources(silpil PRIVATE ${os}/${name}.cpp)
endforeach()
target_sources(silpil PRIVATE ${PROJECT_SOURCE_DIR}/common/base/parallel.cpp)
target_include_directories(silpil PUBLIC include)
set_target_properties(silpil PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
install(TARGETS silpil ARCHIVE DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
