silpil_library(sil_build sil_agent_proto sil_worker_proto sil_wire sil_store sil_os fmt::fmt-header-only)
