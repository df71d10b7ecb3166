silpil_library(sil_service sil_tools sil_build sil_cpu_toolchain sil_supervise)
target_compile_definitions(sil_service PUBLIC SIL_RELEASE="${PROJECT_VERSION}")
silpil_program(sil-agent agent_main.cpp bin sil_service CLI11::CLI11)
add_dependencies(sil-agent sil-worker-gpu sil-worker-cpu sil-worker-reference)
