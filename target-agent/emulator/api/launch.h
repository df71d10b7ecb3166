#pragma once

#include "target-agent/emulator/device.h"
#include "target-agent/emulator/include/silpil_cpu/launch.h"

namespace sil::emulator {

// The configuration that no kernel has taken yet, which it marks as taken. Null if there is none.
silpil_cpu::Launch* take_open_launch();

// Queues a kernel of `program`. Host code knows it by the address `in_host`. Returns the
// status of the call.
cudaError_t launch_translated(LoadedProgram& program, const silpil_cpu::PtxKernel& kernel,
                              const void* in_host, const silpil_cpu::Launch& launch,
                              void** arguments);

}  // namespace sil::emulator
