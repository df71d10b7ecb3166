silpil_test(e2e_test sil_test_project Boost::headers sil_report sil_suite)
