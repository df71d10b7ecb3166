silpil_data_folder(include include)

add_subdirectory(os)
add_subdirectory(worker)
