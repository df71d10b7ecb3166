# It is loaded into programs that are not ours, so it needs nothing but the C library.
add_library(sil-observer MODULE events.cpp rounding.cpp wrappers.cpp)
target_link_libraries(sil-observer PRIVATE sil_options ${CMAKE_DL_LIBS})
target_compile_options(sil-observer PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(sil-observer PRIVATE -fno-sanitize=all -Wl,--no-undefined)
set_target_properties(sil-observer PROPERTIES PREFIX "" LINKER_LANGUAGE C
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/silpil)
target_link_options(sil-observer PRIVATE -Wl,--as-needed)
# A board takes a file here that is not executable for damaged. Debian's default would make it so.
install(TARGETS sil-observer LIBRARY DESTINATION libexec/silpil PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
