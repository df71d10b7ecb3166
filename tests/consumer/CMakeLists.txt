# A user's project, which tests/install builds apart from silpil.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(SILPIL_URL)
  include(FetchContent)
  FetchContent_Declare(silpil GIT_REPOSITORY ${SILPIL_URL} GIT_TAG ${SILPIL_TAG} ${SILPIL_PLACE})
  FetchContent_MakeAvailable(silpil)
else()
  find_package(silpil 0.1 REQUIRED)
endif()
find_package(GTest REQUIRED)
enable_testing()

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE include)
target_compile_definitions(settings INTERFACE BLOCK=64)
add_library(kernels INTERFACE)
target_link_libraries(kernels INTERFACE settings)
target_compile_definitions(kernels INTERFACE $<$<COMPILE_LANGUAGE:CXX>:GAIN=3> "NAME=\"a b\"")

sil_discover_tests(suites TARGET kernels TEST_PREFIX "suite." PROPERTIES LABELS kernels)

add_executable(calls calls.cpp)
target_link_libraries(calls PRIVATE silpil::gtest GTest::gmock_main)
