#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace CLI {
class App;
}

namespace sil::cli {

// The shells' scripts give this as the first argument, and then the words that were typed.
constexpr std::string_view kCompleting = "__complete";

// Prints what the last word may become, one to a line. With nothing, the shell offers files.
int complete(const CLI::App& program, std::vector<std::string> words);

}  // namespace sil::cli
