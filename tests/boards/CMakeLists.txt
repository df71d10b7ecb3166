silpil_test(boards_test sil_test_project sil_data_files)
add_dependencies(boards_test fake_driver python_modules)

# A libcuda.so.1 that behaves like an Orin; see fake_driver/fake.h. Its answers replace weak stubs,
# which works only if its files are compiled apart.
file(GLOB fake_driver_sources CONFIGURE_DEPENDS fake_driver/*.cpp)
add_library(fake_driver SHARED ${fake_driver_sources})
target_link_libraries(fake_driver PRIVATE sil_options)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 UNITY_BUILD OFF
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin/fake-driver)

# It runs users' kernels for that driver. A sanitizer leaves no room for the memory that they share.
if(NOT SILPIL_SANITIZE)
  add_executable(fake-executor executor/executor_main.cpp)
  target_link_libraries(fake-executor PRIVATE sil_options sil_cpu_toolchain sil_emulator_exports)
  target_compile_options(fake-executor PRIVATE -O0)
  set_target_properties(fake-executor PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  add_dependencies(boards_test fake-executor)
endif()

# What run_kernel.py imports.
set(modules ${PROJECT_BINARY_DIR}/test-bin/python)
set(protocol ${PROJECT_SOURCE_DIR}/proto/sil/agent.proto ${PROJECT_SOURCE_DIR}/proto/sil/run.proto)
add_custom_command(OUTPUT ${modules}/proto/__init__.py
  COMMAND ${CMAKE_COMMAND} -E make_directory ${modules}
  COMMAND ${SILPIL_PROTOC} -I ${PROJECT_SOURCE_DIR} --experimental_allow_proto3_optional
          --python_out=${modules} ${protocol}
  COMMAND ${CMAKE_COMMAND} -E touch ${modules}/proto/__init__.py
  DEPENDS ${protocol})
add_custom_target(python_modules DEPENDS ${modules}/proto/__init__.py)
