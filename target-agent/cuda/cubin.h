#pragma once

#include <string>
#include <string_view>

#include "target-agent/include/silpil/module.h"

namespace sil::cuda {

struct CubinKernel {
  // As the linker spells it.
  std::string symbol;
  sil_module::Signature signature{};
};

// Reads what the glue left in a cubin about function `index`: the relocation of sil_kernel_N names
// the kernel, so nothing is mangled by hand. Throws std::runtime_error if it is not there.
CubinKernel find_kernel(std::string_view cubin, unsigned index);

}  // namespace sil::cuda
