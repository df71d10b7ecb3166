cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

# silpil::sil, silpil::pil and silpil::gtest, from a tree with bin/ and lib/.
function(_silpil_import root headers)
  foreach(program sil pil)
    add_executable(silpil::${program} IMPORTED ${ARGN})
    set_target_properties(silpil::${program} PROPERTIES IMPORTED_LOCATION "${root}/bin/${program}")
  endforeach()
  add_library(silpil::gtest STATIC IMPORTED ${ARGN})
  set_target_properties(silpil::gtest PROPERTIES
    IMPORTED_LOCATION "${root}/lib/libsilpil.a"
    INTERFACE_INCLUDE_DIRECTORIES "${headers}"
    INTERFACE_COMPILE_DEFINITIONS "SILPIL_PROGRAMS=\"${root}/bin\""
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_LINK_LIBRARIES pthread)
endfunction()

# sil_discover_tests([PATH...] [TARGET target] [RUN_ON auto|gpu|cpu] [BOARD name] [TEST_PREFIX text]
#                    [WORKING_DIRECTORY folder] [EXTRA_ARGS argument...] [PROPERTIES name value...])
#
# The suites are read whenever CTest starts, so an edit to one needs no new build.
function(sil_discover_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET;RUN_ON;BOARD;TEST_PREFIX;WORKING_DIRECTORY"
    "EXTRA_ARGS;PROPERTIES")
  if(arg_KEYWORDS_MISSING_VALUES MATCHES "TARGET|RUN_ON|BOARD")
    message(FATAL_ERROR "sil_discover_tests: ${arg_KEYWORDS_MISSING_VALUES} needs a value")
  elseif(DEFINED arg_RUN_ON AND DEFINED arg_BOARD)
    message(FATAL_ERROR "sil_discover_tests: give RUN_ON or BOARD, not both")
  elseif(DEFINED arg_RUN_ON AND NOT arg_RUN_ON MATCHES "^(auto|gpu|cpu)$")
    message(FATAL_ERROR "sil_discover_tests: RUN_ON is auto, gpu or cpu, not ${arg_RUN_ON}")
  endif()

  if(NOT DEFINED arg_UNPARSED_ARGUMENTS)
    set(arg_UNPARSED_ARGUMENTS sil.toml)
  endif()
  set(paths)
  foreach(path IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    list(APPEND paths "${path}")
  endforeach()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_WORKING_DIRECTORY)

  set(lister "$<TARGET_FILE:silpil::sil>")
  set(runner "${lister}" run)
  if(DEFINED arg_BOARD)
    set(runner "$<TARGET_FILE:silpil::pil>" run "--board=${arg_BOARD}")
  elseif(DEFINED arg_RUN_ON)
    list(APPEND runner "--target=${arg_RUN_ON}")
  endif()
  if(NOT DEFINED arg_BOARD AND NOT arg_RUN_ON STREQUAL "cpu")
    list(PREPEND arg_PROPERTIES RESOURCE_GROUPS gpus:1)
  endif()
  set(include "")
  set(defines "")
  if(DEFINED arg_TARGET)
    foreach(kind "" INTERFACE_)
      list(APPEND include "$<TARGET_PROPERTY:${arg_TARGET},${kind}INCLUDE_DIRECTORIES>")
      list(APPEND defines "$<TARGET_PROPERTY:${arg_TARGET},${kind}COMPILE_DEFINITIONS>")
    endforeach()
  endif()

  set(content "")
  set(source "${CMAKE_CURRENT_SOURCE_DIR}")
  foreach(name source paths lister runner include defines arg_TEST_PREFIX arg_WORKING_DIRECTORY
      arg_EXTRA_ARGS arg_PROPERTIES)
    string(APPEND content "set(_sil_${name} [====[${${name}}]====])\n")
  endforeach()
  string(APPEND content
    "include([====[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/silpil-discover.cmake]====])\n")

  # A target's defines may depend on the language and the configuration.
  set(condition)
  foreach(language C CXX CUDA)
    if(CMAKE_${language}_COMPILER_LOADED)
      set(condition CONDITION "$<COMPILE_LANGUAGE:${language}>")
    endif()
  endforeach()
  string(SHA1 id "${content}")
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/sil_tests_${id}")
  file(GENERATE OUTPUT "${stem}-$<CONFIG>.cmake" CONTENT "${content}" ${condition})
  set(configuration "${CMAKE_BUILD_TYPE}")
  get_property(has_several GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_several)
    set(configuration "\${CTEST_CONFIGURATION_TYPE}")
  endif()
  file(WRITE "${stem}.cmake"
    "include(\"\${CMAKE_CURRENT_LIST_DIR}/sil_tests_${id}-${configuration}.cmake\")\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${stem}.cmake")
endfunction()

cmake_policy(POP)
