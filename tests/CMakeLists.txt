find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)
add_subdirectory(unit/data)
add_subdirectory(unit/vectors)
add_subdirectory(unit/suite)
add_subdirectory(unit/plan)
add_subdirectory(unit/report)
