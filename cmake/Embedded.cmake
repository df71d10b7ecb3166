# What a project gets that takes silpil by FetchContent or add_subdirectory. The programs are built
# apart from it: its flags, such as -ffast-math, would change verdicts, and its libraries may clash.
include(ExternalProject)

set(programs ${PROJECT_BINARY_DIR}/programs)
find_program(SILPIL_NINJA ninja)
if(SILPIL_NINJA)
  set(generator Ninja)
else()
  set(generator "Unix Makefiles")
endif()
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)

ExternalProject_Add(silpil_programs
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  BINARY_DIR ${programs}
  CMAKE_GENERATOR ${generator}
  CMAKE_ARGS -DSILPIL_TESTS=OFF -DSILPIL_WERROR=${SILPIL_WERROR} -DCMAKE_CXX_FLAGS=
  BUILD_COMMAND ${CMAKE_COMMAND} --build . --parallel ${cores}
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS ${programs}/bin/sil ${programs}/bin/pil ${programs}/lib/libsilpil.a
  USES_TERMINAL_BUILD ON
  INSTALL_COMMAND "")

include(${CMAKE_CURRENT_LIST_DIR}/package/silpil-functions.cmake)
_silpil_import(${programs} ${PROJECT_SOURCE_DIR}/host/library/include GLOBAL)
foreach(target sil pil gtest)
  add_dependencies(silpil::${target} silpil_programs)
endforeach()
