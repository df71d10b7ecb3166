silpil_library(sil_target sil_agent_proto sil_wire sil_verdict sil_timing sil_code
  sil_fmt)
