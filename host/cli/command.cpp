#include "host/cli/command.h"

#include <filesystem>
#include <iostream>

#include "host/report/text.h"
#include "host/suite/load.h"

namespace sil::cli {
namespace fs = std::filesystem;

std::vector<runner::PlannedTest> selected_tests(const RunOptions& options) {
  std::vector<fs::path> paths(options.paths.begin(), options.paths.end());
  if (paths.empty()) paths.emplace_back(".");
  return runner::select(suite::load(paths), options.filters, options.case_id, options.seed);
}

bool takes_early_report(const std::string& path) {
  return fs::is_directory(path) || !fs::exists(path) ||
         fs::is_regular_file(fs::symlink_status(path));
}

void complain(const std::string& message) {
  for (const std::string& line : report::printable_lines(message)) std::cerr << line << '\n';
}

}  // namespace sil::cli
