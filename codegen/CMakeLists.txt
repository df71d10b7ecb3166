file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sil_codegen STATIC ${sources})
target_link_libraries(sil_codegen PUBLIC sil_options
  PRIVATE sil_os sil_fmt taocpp::pegtl)
silpil_data_folder(runtime codegen)
