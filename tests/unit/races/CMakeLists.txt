silpil_test(races_test sil_emulator)
