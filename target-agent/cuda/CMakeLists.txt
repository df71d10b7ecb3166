silpil_library(sil_cuda sil_worker)
silpil_program(sil-worker-gpu gpu_main.cpp libexec/silpil sil_cuda)
