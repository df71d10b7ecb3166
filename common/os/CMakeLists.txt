silpil_library(sil_os sil_base Boost::headers nlohmann_json::nlohmann_json)
add_dependencies(sil_os sil-observer)
