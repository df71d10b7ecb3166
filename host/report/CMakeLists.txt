silpil_library(sil_report sil_result sil_os sil_pugixml nlohmann_json::nlohmann_json Boost::headers
  sil_fmt)
silpil_data_folder(page page)
