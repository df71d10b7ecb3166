# One of them builds silpil again, which takes long if ccache lacks it.
silpil_test(install_test sil_test_project TIMEOUT 3600)
add_dependencies(install_test silpil)
