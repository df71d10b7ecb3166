#pragma once

#include <functional>
#include <string>

namespace sil::build {

// Preprocessed C++ in which the user's files have doubles for their floats, or else floats for
// their doubles. Constants keep the values that they had in float. If they are widened, each
// `nudge` but 0 moves the inexact ones by a few roundoffs of a float, and its negative the other
// way.
std::string retyped(std::string_view preprocessed, bool is_wider, int nudge,
                    const std::function<bool(const std::string& file)>& is_users);

}  // namespace sil::build
