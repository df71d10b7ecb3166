set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/proto/sil)

function(silpil_protocol name stem)
  set(outputs ${generated}/proto/sil/${stem}.pb.cc ${generated}/proto/sil/${stem}.pb.h)
  set(plugin)
  if(sil_grpc IN_LIST ARGN)
    list(APPEND outputs ${generated}/proto/sil/${stem}.grpc.pb.cc)
    set(plugin --grpc_out=${generated} --plugin=protoc-gen-grpc=${SILPIL_GRPC_PLUGIN})
  endif()
  add_custom_command(OUTPUT ${outputs}
    COMMAND ${SILPIL_PROTOC} -I ${PROJECT_SOURCE_DIR} --cpp_out=${generated} ${plugin}
            --experimental_allow_proto3_optional
            ${CMAKE_CURRENT_SOURCE_DIR}/sil/${stem}.proto
    DEPENDS sil/${stem}.proto sil/run.proto)
  add_library(${name} STATIC ${outputs})
  target_include_directories(${name} SYSTEM PUBLIC ${generated})
  target_compile_options(${name} PRIVATE -O1 -ffunction-sections)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

silpil_protocol(sil_run_proto run sil_protobuf)
silpil_protocol(sil_worker_proto worker sil_run_proto)
silpil_protocol(sil_agent_proto agent sil_run_proto sil_grpc)
install(DIRECTORY sil DESTINATION share/silpil/proto)

add_subdirectory(wire)
