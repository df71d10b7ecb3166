silpil_test(data_files_test sil_data_files sil_matio)
add_dependencies(data_files_test sil-read-mat)
