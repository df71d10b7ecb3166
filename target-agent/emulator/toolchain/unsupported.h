#pragma once

#include <optional>
#include <string>
#include <string_view>

// Tells what the CPU target lacks from a mistake in the user's code.
namespace sil::emulator {

// The first header of an installed CUDA Toolkit that `paths` names, among other words. Where the
// toolkit lies on the compiler's own search path, its headers are found though they can't be used.
std::optional<std::string> toolkit_header(std::string_view paths);

// If the compiler's first error is a missing header that CUDA has: where, and which.
std::optional<std::string> missing_toolkit_header(std::string_view compiler_output);

// If the compiler's first error is a missing header or name that CUDA has: where, and which.
std::optional<std::string> unsupported_construct(
    std::string_view compiler_output, std::string_view source_of_headers = "the CPU target");

}  // namespace sil::emulator
