#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace sil::cxx {

// What a file's declarations are to the one who prunes.
enum class Origin {
  // They stay, and reach nothing: a system header can't name the user's code.
  foreign,
  // They stay only if they are reached.
  prunable,
  // They stay, and reach whatever they name.
  root,
};

// A preprocessed unit in which what the roots don't reach is blanked, so that it need not compile.
// Lines keep their numbers. Nothing if all is reached.
//
// It goes by words alone, so all overloads and specialisations of a name stay or go together. What
// has no name of its own, as an operator, stays unless it names something that goes. A variable
// that nothing names goes, and its constructor then does not run.
std::optional<std::string> without_unreached(
    std::string_view preprocessed, const std::function<Origin(const std::string& file)>& origin_of);

}  // namespace sil::cxx
