silpil_test(board_test sil_board)
