silpil_test(plan_test sil_plan sil_code)
