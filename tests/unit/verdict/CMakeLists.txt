silpil_test(verdict_test sil_verdict)
