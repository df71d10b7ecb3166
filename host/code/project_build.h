#pragma once

#include "host/suite/test.h"

namespace sil::code {

// As suite::CodeRules::follow_build(). Throws suite::Mistake and std::system_error.
void follow_compile_commands(const std::filesystem::path& place, suite::Test& test);

// NVIDIA's library that a function of this name is in, as "cublas" for cublasSgemm, or empty.
std::string_view library_with(std::string_view function);

// How near two files of a project are: the number of leading parts that their paths share.
std::ptrdiff_t shared_parts_of(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace sil::code
