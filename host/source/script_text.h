#pragma once

#include <string>
#include <string_view>

// Scripts in the shape of C++, so that one reader finds the comparisons of every language.
//
// The result has no comments, and its strings are empty. A statement ends with `;`, a function is
// `name(parameters) { ... }`, `@` raises to a power, and `$in` is Python's `in`. It is for reading
// only. Any bytes are taken.
namespace sil::source {

std::string python_as_cxx(std::string_view text);
std::string matlab_as_cxx(std::string_view text);

}  // namespace sil::source
