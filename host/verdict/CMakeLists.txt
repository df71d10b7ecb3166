silpil_library(sil_verdict sil_tensor sil_result sil_plan sil_fmt)
set_source_files_properties(compare.cpp scale.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-fopenmp-simd;-fno-trapping-math")
