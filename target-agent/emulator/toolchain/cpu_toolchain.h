#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "target-agent/build/toolchain.h"

namespace sil::emulator {

struct CpuTools {
  // Gives g++ 11 or later, or throws BuildFailure.
  std::function<std::filesystem::path()> find_compiler;
  // The folder of our CUDA headers.
  std::filesystem::path headers;
};

// Builds shared objects whose undefined symbols sil-worker-cpu supplies.
std::unique_ptr<build::Toolchain> make_toolchain(CpuTools tools);

}  // namespace sil::emulator
