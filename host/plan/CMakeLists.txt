silpil_library(sil_plan sil_suite sil_vectors sil_result)
