# What is installed besides the programs and their data, and the packages of it all.

# What scripts/build-aarch64 made, if it was run.
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/silpil/aarch64 DESTINATION libexec/silpil
  USE_SOURCE_PERMISSIONS OPTIONAL)

# find_package(silpil) finds the build tree too.
include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/silpil)
write_basic_package_version_file(${package}/silpil-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
foreach(name config functions discover)
  configure_file(cmake/package/silpil-${name}.cmake ${package} COPYONLY)
endforeach()
install(DIRECTORY ${package} DESTINATION lib/cmake)

install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE NOTICE README.md DESTINATION share/doc/silpil)
install(FILES tests/boards/run_kernel.py DESTINATION share/doc/silpil/tests/boards)
install(DIRECTORY docs DESTINATION share/doc/silpil)
install(DIRECTORY kernels DESTINATION share/doc/silpil PATTERN .sil EXCLUDE)

# The terms of the libraries that are linked in, as the distribution's packages state them.
# scripts/release takes them from the packages that it unpacks.
find_program(SILPIL_DPKG_QUERY dpkg-query)
if(SILPIL_DPKG_QUERY AND NOT SILPIL_UNPACKED)
  get_property(archives GLOBAL PROPERTY SILPIL_THIRD_PARTY)
  execute_process(COMMAND ${SILPIL_DPKG_QUERY} --search ${archives}
    include/CLI/CLI.hpp include/fmt/core.h include/nlohmann/json.hpp include/toml++/toml.h
    include/Random123/philox.h include/tao/pegtl.hpp OUTPUT_VARIABLE owners ERROR_QUIET)
  string(REGEX MATCHALL "[^:/ \n]+-dev" owners "${owners}")
  list(REMOVE_DUPLICATES owners)
  foreach(owner IN LISTS owners)
    file(REAL_PATH /usr/share/doc/${owner}/copyright terms)
    install(FILES ${terms} DESTINATION share/doc/silpil/third-party RENAME ${owner} OPTIONAL)
  endforeach()
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_FILE_NAME silpil-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION "Runs CUDA kernels on a GPU, on a Jetson or on the CPU, and compares \
them\nwith references, with no harness code and no tolerance to guess.")
set(CPACK_PACKAGE_CONTACT "The silpil project")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# dpkg-shlibdeps would stop at the boards' programs. Ours need only the glibc that they were built on.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
string(REGEX MATCH "[0-9.]+" glibc "${glibc}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${glibc}), g++")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openssh-client, python3-numpy, octave, octave-image, octave-signal, gdb")
include(CPack)
