#pragma once

#include "target-agent/emulator/toolchain/device_code.h"

namespace sil::emulator {

// For coverage: puts a counter at the start of each of the user's device functions, and before the
// first statement on each of their lines, and appends those to `table`. Every token stays on its
// line.
std::string add_line_counters(std::string_view preprocessed, const ClientPathOf& client_path_of,
                              v1::BranchTable& table);

}  // namespace sil::emulator
