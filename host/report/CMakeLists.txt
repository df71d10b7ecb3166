silpil_library(sil_report sil_result sil_os sil_pugixml nlohmann_json::nlohmann_json Boost::headers
  fmt::fmt-header-only)
silpil_data_folder(page page)
