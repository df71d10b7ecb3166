silpil_library(sil_target sil_agent_proto sil_wire sil_verdict sil_source sil_codegen
  fmt::fmt-header-only)
