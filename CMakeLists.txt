cmake_minimum_required(VERSION 3.22)
project(silpil VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Software- and processor-in-the-loop tests for CUDA")

option(SILPIL_WERROR "Treat compiler warnings as errors" OFF)
if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/Embedded.cmake)
  return()
endif()

option(SILPIL_TESTS "Build the tests" ON)
option(SILPIL_HOST "Build sil and pil, besides the agent" ON)
set(SILPIL_SANITIZE "" CACHE STRING "Check our own code: address (ASan and UBSan) or thread (TSan)")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(common)
add_subdirectory(proto)
add_subdirectory(target-agent)
if(SILPIL_HOST)
  add_subdirectory(codegen)
  add_subdirectory(host)
  include(cmake/Packaging.cmake)
endif()

if(SILPIL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
