#pragma once

#include <span>
#include <string>

namespace CLI {
class App;
}

namespace sil::cli {

// For a command line that `app` has refused: withdraws the earlier reports that it names, which
// would otherwise be taken for its own. `words` follow the program's name.
void withdraw_reports_named_in(const CLI::App& app, std::span<char*> words,
                               const std::string& problem);

}  // namespace sil::cli
