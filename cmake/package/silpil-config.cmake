include(${CMAKE_CURRENT_LIST_DIR}/silpil-functions.cmake)

if(NOT TARGET silpil::sil)
  # /lib may be a link to /usr/lib.
  get_filename_component(_silpil_root "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_silpil_root "${_silpil_root}/../../.." ABSOLUTE)
  _silpil_import("${_silpil_root}" "${_silpil_root}/include")
  unset(_silpil_root)
endif()
