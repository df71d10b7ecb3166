add_subdirectory(base)
add_subdirectory(cxx)
add_subdirectory(numbers)
add_subdirectory(os)
