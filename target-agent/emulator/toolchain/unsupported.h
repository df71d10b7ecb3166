#pragma once

#include <optional>
#include <string>
#include <string_view>

// Tells what the CPU target lacks from a mistake in the user's code.
namespace sil::emulator {

// Whether a library comes with CUDA, and so exists only for GPUs.
bool is_gpu_library(std::string_view name);

// If the compiler's first error is a missing header or name that CUDA has: where, and which.
std::optional<std::string> unsupported_construct(std::string_view compiler_output);

}  // namespace sil::emulator
