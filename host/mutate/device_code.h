#pragma once

#include <span>

#include "common/cxx/tokens.h"

namespace sil::mutate {

using cxx::Names;
using cxx::Token;
using cxx::Tokens;

// The body of a __global__ or __device__ function or lambda.
struct DeviceBody {
  // Of the function, or of the one that holds the lambda. An operator has the name of its class, or
  // if it has none, an empty one.
  std::string name;
  // The indices of its braces.
  std::size_t open = 0;
  std::size_t close = 0;
};

// The device code of each file that `roots` can reach through functions, classes, aliases, tables
// and macros. It goes by names alone, so a name reaches all its overloads.
std::vector<std::vector<DeviceBody>> reachable_device_code(std::span<const Tokens> files,
                                                           Names roots);

}  // namespace sil::mutate
