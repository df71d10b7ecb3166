add_executable(bare-stream bare_stream_main.cpp)
target_link_libraries(bare-stream PRIVATE sil_agent_proto sil_wire sil_os)
target_link_options(bare-stream PRIVATE ${SILPIL_STATIC_RUNTIME})
set_target_properties(bare-stream PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench-bin)
