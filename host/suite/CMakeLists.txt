silpil_library(sil_suite sil_cxx sil_result sil_data_files sil_toml)
silpil_data_folder(schema schema)
