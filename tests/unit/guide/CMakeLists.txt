silpil_test(guide_test sil_guide)
