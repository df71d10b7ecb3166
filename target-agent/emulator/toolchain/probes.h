#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "proto/sil/run.pb.h"

namespace sil::emulator {

// What the client calls a file. Empty unless it is one of the user's.
using ClientPathOf = std::function<std::string(const std::string&)>;

// Puts the probes of silpil_cpu/branches.h around the conditions and comparisons in the user's
// __global__ and __device__ functions, and appends those to `table`. Every token stays on its line.
//
// It looks up no name, so it may misread rare code. The probes are made so that the result then
// does not compile, and the caller must be ready to build the text as it was.
std::string add_probes(std::string_view preprocessed, const ClientPathOf& client_path_of,
                       v1::BranchTable& table);

// The definition of `sil_branch_table`, which one unit of a build must have.
std::string export_of(const v1::BranchTable& table);

}  // namespace sil::emulator
