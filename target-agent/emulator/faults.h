#pragma once

#include <string>

#include "proto/sil/run.pb.h"
#include "target-agent/emulator/include/driver_types.h"
#include "target-agent/emulator/include/silpil_cpu/hooks.h"

namespace sil::emulator {

// `cause` names the call or kernel, and what was wrong with it.
v1::Fault cuda_fault(cudaError_t error, const std::string& cause);

// "file.cu:12".
std::string text_of(silpil_cpu::Site site);
// "(3, 0, 1)".
std::string text_of(uint3 index);

// Does nothing if the site has no file.
void add_line(v1::Fault& fault, silpil_cpu::Site site);

}  // namespace sil::emulator
