silpil_test(base_test sil_worker)
# As in a worker, so that what the standard library throws is intercepted too.
target_link_options(base_test PRIVATE -static-libstdc++)
