add_subdirectory(base)
add_subdirectory(numbers)
add_subdirectory(os)
