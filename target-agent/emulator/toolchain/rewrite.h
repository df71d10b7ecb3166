#pragma once

#include <string>
#include <string_view>

namespace sil::emulator {

// Turns preprocessed CUDA into C++ that calls silpil_cpu/launch.h and silpil_cpu/hooks.h. It
// rewrites launches, __global__ functions, __shared__ variables and inline assembly. Every token
// stays on its line, and what is malformed is left for the compiler to report.
std::string rewrite_cuda(std::string_view preprocessed);

}  // namespace sil::emulator
