#pragma once

#include <memory>

#include "proto/sil/run.pb.h"
#include "target-agent/build/toolchain.h"

namespace sil::tools {

// `plain`, changed to build for TOOL_DEBUGGER or TOOL_COVERAGE. It must not outlive `plain`.
// Throws std::invalid_argument for any other tool or target.
std::unique_ptr<build::Toolchain> toolchain_for(v1::Tool tool, const build::Toolchain& plain,
                                                bool on_gpu);

}  // namespace sil::tools
