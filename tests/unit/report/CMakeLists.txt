silpil_test(report_test sil_report)
