silpil_test(vectors_test sil_vectors)
