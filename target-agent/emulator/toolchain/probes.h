#pragma once

#include "target-agent/emulator/toolchain/device_code.h"

namespace sil::emulator {

// Puts the probes of silpil_cpu/branches.h around the conditions and comparisons in the user's
// __global__ and __device__ functions, and appends those to `table`. Every token stays on its line.
//
// It looks up no name, so it may misread rare code. The probes are made so that the result then
// does not compile, and the caller must be ready to build the text as it was.
std::string add_probes(std::string_view preprocessed, const ClientPathOf& client_path_of,
                       v1::BranchTable& table);

}  // namespace sil::emulator
