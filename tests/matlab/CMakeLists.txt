silpil_test(matlab_test sil_test_project Boost::headers)
