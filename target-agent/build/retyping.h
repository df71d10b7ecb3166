#pragma once

#include <functional>
#include <string>

namespace sil::build {

// Preprocessed C++ in which the user's files have doubles for their floats, or else floats for
// their doubles. Constants keep the values that they had in float.
std::string retyped(std::string_view preprocessed, bool is_wider,
                    const std::function<bool(const std::string& file)>& is_users);

}  // namespace sil::build
