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

# Writes a file for each configuration. A target's defines may depend on that and on the language.
function(_silpil_generate stem content)
  set(condition)
  foreach(language C CXX CUDA)
    if(CMAKE_${language}_COMPILER_LOADED)
      set(condition CONDITION "$<COMPILE_LANGUAGE:${language}>")
    endif()
  endforeach()
  file(GENERATE OUTPUT "${stem}-$<CONFIG>.cmake" CONTENT "${content}" ${condition})
endfunction()

# Tells silpil-discover.cmake how a target and all that it links are built.
function(_silpil_describe stem waiting)
  set(content "")
  set(seen)
  while(waiting)
    list(POP_FRONT waiting item)
    string(REGEX REPLACE "^[$]<(LINK_ONLY|BUILD_INTERFACE):(.*)>$" "\\2" item "${item}")
    if(item IN_LIST seen OR item MATCHES "^(::@|[$]<|CUDA::)")
      continue()
    endif()
    list(APPEND seen "${item}")
    if(NOT TARGET "${item}")
      string(APPEND content "_sil_add_library([====[${item}]====])\n")
      continue()
    endif()
    foreach(property IMPORTED TYPE SOURCE_DIR CUDA_STANDARD LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
      get_property(${property} TARGET ${item} PROPERTY ${property})
    endforeach()
    list(APPEND waiting ${LINK_LIBRARIES} ${INTERFACE_LINK_LIBRARIES})
    if(TYPE STREQUAL "INTERFACE_LIBRARY")
      continue()
    elseif(IMPORTED)
      string(APPEND content "_sil_add_library([====[$<TARGET_FILE:${item}>]====])\n")
      continue()
    endif()
    separate_arguments(flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS} -std=c++${CUDA_STANDARD}")
    string(APPEND content "_sil_add_sources([====[${SOURCE_DIR}]====] [====[${flags}]====]")
    foreach(property SOURCES INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
      string(APPEND content "\n  [====[$<TARGET_PROPERTY:${item},${property}>]====]")
    endforeach()
    string(APPEND content ")\n")
  endwhile()
  _silpil_generate("${stem}-build" "${content}")
endfunction()

# What the two commands below share. It reads their arg_* and `paths`. `verb` is run or exec.
function(_silpil_discover command verb)
  if(arg_KEYWORDS_MISSING_VALUES MATCHES "TARGET|RUN_ON|BOARD")
    message(FATAL_ERROR "${command}: ${arg_KEYWORDS_MISSING_VALUES} needs a value")
  elseif(DEFINED arg_RUN_ON AND DEFINED arg_BOARD)
    message(FATAL_ERROR "${command}: give RUN_ON or BOARD, not both")
  elseif(DEFINED arg_RUN_ON AND NOT arg_RUN_ON MATCHES "^(auto|gpu|cpu)$")
    message(FATAL_ERROR "${command}: RUN_ON is auto, gpu or cpu, not ${arg_RUN_ON}")
  endif()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_WORKING_DIRECTORY)

  set(lister "$<TARGET_FILE:silpil::sil>")
  set(runner "${lister}" ${verb})
  if(DEFINED arg_BOARD)
    set(runner "$<TARGET_FILE:silpil::pil>" ${verb} "--board=${arg_BOARD}")
  elseif(DEFINED arg_RUN_ON)
    list(APPEND runner "--target=${arg_RUN_ON}")
  endif()
  if(NOT DEFINED arg_BOARD AND NOT arg_RUN_ON STREQUAL "cpu")
    list(PREPEND arg_PROPERTIES RESOURCE_GROUPS gpus:1)
  endif()
  set(include "")
  set(defines "")
  if(DEFINED arg_TARGET AND verb STREQUAL "run")
    foreach(kind "" INTERFACE_)
      list(APPEND include "$<TARGET_PROPERTY:${arg_TARGET},${kind}INCLUDE_DIRECTORIES>")
      list(APPEND defines "$<TARGET_PROPERTY:${arg_TARGET},${kind}COMPILE_DEFINITIONS>")
    endforeach()
  endif()

  set(content "")
  set(source "${CMAKE_CURRENT_SOURCE_DIR}")
  foreach(name verb source paths lister runner include defines arg_TARGET arg_TEST_PREFIX
      arg_WORKING_DIRECTORY arg_EXTRA_ARGS arg_PROPERTIES arg_ARGS)
    string(APPEND content "set(_sil_${name} [====[${${name}}]====])\n")
  endforeach()
  string(SHA1 id "${content}")
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/sil_tests_${id}")
  string(APPEND content "set(_sil_build [====[${stem}-build-$<CONFIG>]====])\n"
    "include([====[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/silpil-discover.cmake]====])\n")
  _silpil_generate("${stem}" "${content}")
  # The target may be given more sources and libraries after this call.
  cmake_language(EVAL CODE
    "cmake_language(DEFER CALL _silpil_describe [====[${stem}]====] [====[${arg_TARGET}]====])")

  set(configuration "${CMAKE_BUILD_TYPE}")
  get_property(has_several GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_several)
    set(configuration "\${CTEST_CONFIGURATION_TYPE}")
  endif()
  file(WRITE "${stem}.cmake"
    "include(\"\${CMAKE_CURRENT_LIST_DIR}/sil_tests_${id}-${configuration}.cmake\")\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${stem}.cmake")
endfunction()

# sil_discover_tests([PATH...] [TARGET target] [RUN_ON auto|gpu|cpu] [BOARD name] [TEST_PREFIX text]
#                    [WORKING_DIRECTORY folder] [EXTRA_ARGS argument...] [PROPERTIES name value...])
#
# The suites are read whenever CTest starts, so an edit to one needs no new build.
function(sil_discover_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET;RUN_ON;BOARD;TEST_PREFIX;WORKING_DIRECTORY"
    "EXTRA_ARGS;PROPERTIES")
  if(NOT DEFINED arg_UNPARSED_ARGUMENTS)
    set(arg_UNPARSED_ARGUMENTS sil.toml)
  endif()
  set(paths)
  foreach(path IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    list(APPEND paths "${path}")
  endforeach()
  _silpil_discover(sil_discover_tests run)
endfunction()

# sil_exec_tests(target [ARGS argument...] ...), with the other keywords of sil_discover_tests.
#
# Runs an executable's sources under `sil exec`. Each TEST of GoogleTest becomes a test of CTest.
function(sil_exec_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RUN_ON;BOARD;TEST_PREFIX;WORKING_DIRECTORY"
    "ARGS;EXTRA_ARGS;PROPERTIES")
  if(NOT TARGET ${target})
    message(FATAL_ERROR "sil_exec_tests: there is no target ${target}")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "sil_exec_tests: unknown argument ${arg_UNPARSED_ARGUMENTS}")
  endif()
  set(arg_TARGET ${target})
  if(NOT DEFINED arg_TEST_PREFIX)
    set(arg_TEST_PREFIX "sil.")
  endif()
  set(paths)
  _silpil_discover(sil_exec_tests exec)
endfunction()

cmake_policy(POP)
