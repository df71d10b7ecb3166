silpil_test(emulator_test sil_cpu_toolchain sil_worker)
add_dependencies(emulator_test sil-worker-cpu)
