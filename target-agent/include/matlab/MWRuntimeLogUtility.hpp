// Stands in for GPU Coder's header of this name. No log is kept.
#pragma once

inline void mwGpuCoderRuntimeLog(const char* /*message*/) {}
