silpil_test(timing_test sil_timing)
