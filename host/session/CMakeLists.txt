silpil_library(sil_session COLD sil_schedule sil_comparands sil_board sil_shards sil_report)
target_compile_definitions(sil_session PRIVATE SIL_RELEASE="${PROJECT_VERSION}")
silpil_data_folder(doctor doctor)
silpil_data_folder(program program)
