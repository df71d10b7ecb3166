silpil_library(sil_target sil_agent_proto sil_wire sil_tensor sil_plan sil_result sil_source sil_codegen
  fmt::fmt-header-only)
