#pragma once

#include <span>

#include "host/init/inventory.h"

// What the body of a generated entry tells of its arguments.
namespace sil::init {

// Whether the pointer of this name reaches a kernel, or the device's side of a copy, in `function`
// or in one of `sources` that it is passed on to.
bool is_device_pointer(const Function& function, const std::string& name,
                       std::span<const Inventory> sources);

// What every assignment in `function` sets the length of an output's axis to: the tokens of
// `x_size[1]`, `x->size[1]` and `x.size(1)` all give {"x", 1}, and those of `7` give {"", 7}.
struct AssignedLength {
  std::string array;
  std::int64_t number = 0;

  bool operator==(const AssignedLength&) const = default;
};
std::optional<AssignedLength> length_assigned_to(const Function& function,
                                                 const std::string& output, std::size_t axis);

// Whether a kernel keeps what atomicAdd() returns, as one does that appends to a list.
bool appends_atomically(std::span<const Inventory> sources);

// Those of cuBLAS, cuFFT and cuSOLVER that the sources call, as `libraries` names them.
std::vector<std::string> libraries_called_in(std::span<const Inventory> sources);

}  // namespace sil::init
