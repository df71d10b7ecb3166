silpil_library(sil_worker sil_worker_proto sil_wire sil_os sil_fmt)
# See own_bugs.h.
target_link_options(sil_worker INTERFACE -Wl,--wrap=__cxa_throw)
