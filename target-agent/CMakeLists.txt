silpil_data_folder(include include)

add_subdirectory(os)
add_subdirectory(store)
add_subdirectory(build)
add_subdirectory(worker)
add_subdirectory(reference)
add_subdirectory(cuda)
add_subdirectory(supervise)
