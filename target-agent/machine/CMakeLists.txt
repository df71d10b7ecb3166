silpil_library(sil_machine COLD sil_tools ${CMAKE_DL_LIBS})
