find_path(SILPIL_EIGEN_INCLUDE Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)

silpil_library(sil_emulated_libraries sil_emulator sil_ptx_translator)
target_include_directories(sil_emulated_libraries SYSTEM PRIVATE ${SILPIL_EIGEN_INCLUDE})
target_compile_definitions(sil_emulated_libraries PRIVATE EIGEN_MPL2_ONLY EIGEN_NO_DEBUG)
# Eigen takes twice as long to compile at -O2, and g++ 12 warns of its packets without cause.
target_compile_options(sil_emulated_libraries PRIVATE
  $<$<CONFIG:Release>:-O1> $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
