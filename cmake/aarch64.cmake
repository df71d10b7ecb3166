# The toolchain that scripts/build-aarch64 lays out in the folder SILPIL_CROSS: a compiler with an
# old glibc in compiler/, and Debian's arm64 libraries in libraries/.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SILPIL_CROSS)

set(CMAKE_C_COMPILER ${SILPIL_CROSS}/compiler/bin/aarch64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${SILPIL_CROSS}/compiler/bin/aarch64-conda-linux-gnu-g++)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH ${SILPIL_CROSS}/libraries)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_LIBDIR} ${SILPIL_CROSS}/libraries/usr/lib/aarch64-linux-gnu/pkgconfig)

# g++ 14 sees bounds errors in fmt 9 that are none.
set(CMAKE_CXX_FLAGS_INIT "-Wno-psabi -Wno-array-bounds -Wno-stringop-overflow \
-isystem \"${SILPIL_CROSS}/libraries/usr/include\" \
-isystem \"${SILPIL_CROSS}/libraries/usr/include/aarch64-linux-gnu\"")
set(SILPIL_PROGRAM_SOURCES ${CMAKE_CURRENT_LIST_DIR}/old_glibc.c)
