silpil_test(service_test sil_service)
add_dependencies(service_test sil-agent)
