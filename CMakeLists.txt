cmake_minimum_required(VERSION 3.22)
project(silpil VERSION 0.1.0 LANGUAGES C CXX)

option(SILPIL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SILPIL_HOST "Build sil and pil, besides the agent" ON)
option(SILPIL_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(proto)
add_subdirectory(target-agent)
if(SILPIL_HOST)
  add_subdirectory(host)
  # What scripts/build-aarch64 made, if it was run.
  install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/silpil/aarch64 DESTINATION libexec/silpil
    USE_SOURCE_PERMISSIONS OPTIONAL)
endif()

if(SILPIL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
