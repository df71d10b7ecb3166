silpil_program(sil-worker-reference reference_main.cpp libexec/silpil sil_worker)
