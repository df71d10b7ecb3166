silpil_test(runner_test sil_schedule)
