silpil_program(sil-worker-reference
  "reference_main.cpp;nearest_integer.cpp;undefined_arithmetic.cpp" libexec/silpil sil_worker)
target_link_options(sil-worker-reference PRIVATE
  -Wl,--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
