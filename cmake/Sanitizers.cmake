# Builds our own code with sanitizers, as SILPIL_SANITIZE says. Agents and workers have no terminal,
# and tests expect some of them to die, so every program writes its reports into one folder. A last
# test fails if anything is there. The settings are compiled in, because ssh drops the environment.
if(SILPIL_SANITIZE STREQUAL "address")
  # The CPU worker defines the handler that these three checks would call if they could recover.
  set(compile_flags -fsanitize=address,undefined,float-cast-overflow -D_GLIBCXX_ASSERTIONS
    -fno-sanitize-recover=null,alignment,object-size)
  # As a shared library, UBSan ignores log_path and ASan refuses to run with the observer preloaded.
  set(link_flags -fsanitize=address,undefined -static-libasan -static-libubsan
    -Wl,--allow-multiple-definition)
elseif(SILPIL_SANITIZE STREQUAL "thread")
  # Asio has fences, which TSan does not model. That can only add reports.
  set(compile_flags -fsanitize=thread -Wno-tsan)
  set(link_flags -fsanitize=thread -static-libtsan)
else()
  message(FATAL_ERROR "SILPIL_SANITIZE must be empty, address or thread")
endif()

set(SILPIL_SANITIZER_REPORTS ${PROJECT_BINARY_DIR}/sanitizer-reports)

function(silpil_write_sanitizer_settings)
  set(parts ${GRPC_STATIC_LIBRARIES})
  list(FILTER parts INCLUDE REGEX "^(grpc|gpr|upb|absl_)")
  list(REMOVE_DUPLICATES parts)
  list(TRANSFORM parts REPLACE ".+" "called_from_lib:lib\\0.so")
  list(JOIN parts "\n" SILPIL_CALLS_FROM_GRPC)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/sanitizers/settings.cpp.in
    ${PROJECT_BINARY_DIR}/generated/sanitizer_settings.cpp @ONLY)
endfunction()
# gRPC has not been found yet.
cmake_language(DEFER CALL silpil_write_sanitizer_settings)
# It is declared before the flags are set, because it runs before the sanitizers are ready.
add_library(sil_sanitizer_settings OBJECT ${PROJECT_BINARY_DIR}/generated/sanitizer_settings.cpp)

# Our shared libraries are left out, since programs that are not ours load them.
set(type $<TARGET_PROPERTY:TYPE>)
set(is_program $<STREQUAL:${type},EXECUTABLE>)
set(is_checked $<OR:${is_program},$<STREQUAL:${type},STATIC_LIBRARY>>)
add_compile_options("$<${is_checked}:${compile_flags};-fno-omit-frame-pointer>")
add_link_options("$<${is_program}:${link_flags}>")
link_libraries($<${is_program}:sil_sanitizer_settings>)

set(CMAKE_CXX_FLAGS_RELEASE "-Og -g1")
# The sanitizers intercept functions of the shared libstdc++.
set(SILPIL_STATIC_RUNTIME "")

# Takes a program of the agent from a second build, which has no sanitizer.
function(silpil_unsanitized_program name destination)
  include(ExternalProject)
  set(plain ${PROJECT_BINARY_DIR}/unsanitized)
  ExternalProject_Add(${name}
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    BINARY_DIR ${plain}
    CMAKE_ARGS -DSILPIL_HOST=OFF -DSILPIL_TESTS=OFF
               -DCMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE}
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --target ${name}
    BUILD_ALWAYS ON
    INSTALL_COMMAND ${CMAKE_COMMAND} -E copy_if_different
                    ${plain}/${destination}/${name} ${PROJECT_BINARY_DIR}/${destination}/${name})
  install(PROGRAMS ${PROJECT_BINARY_DIR}/${destination}/${name} DESTINATION ${destination})
endfunction()
