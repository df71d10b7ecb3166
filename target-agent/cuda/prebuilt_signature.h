#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/sil/run.pb.h"

// What PTX, a cubin or a fatbin tells of the parameters of the kernel with the linker name
// `symbol`.
namespace sil::cuda {

// In bytes. Nothing for a fatbin.
std::optional<std::vector<std::size_t>> parameter_sizes_in(const std::string& image,
                                                           const std::string& symbol);

// As much as the kernel's C++ name or its PTX adds to `sizes`.
v1::Signature prebuilt_signature(const std::string& image, const std::string& symbol,
                                 const std::vector<std::size_t>& sizes);

}  // namespace sil::cuda
