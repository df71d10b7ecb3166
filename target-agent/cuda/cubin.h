#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

struct CubinAttributes {
  // In bytes.
  std::vector<std::size_t> parameter_sizes;
  // It can be launched with one size of block only.
  bool fixes_block = false;
};

// Of the kernel with this linker name. Nothing if `image` is no cubin that has it.
std::optional<CubinAttributes> attributes_in_cubin(std::string_view image,
                                                   const std::string& symbol);

}  // namespace sil::cuda
