silpil_library(sil_machine sil_tools ${CMAKE_DL_LIBS})
