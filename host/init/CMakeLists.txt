silpil_library(sil_init COLD sil_source sil_target sil_suite sil_code sil_plan nlohmann_json::nlohmann_json)
file(GLOB symbolic CONFIGURE_DEPENDS symbolic/*.cpp)
target_sources(sil_init PRIVATE ${symbolic})
