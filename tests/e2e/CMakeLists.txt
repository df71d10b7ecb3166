silpil_test(e2e_test sil_test_project Boost::headers sil_pugixml sil_data_files)
