#include "host/cli/report_command.h"

#include <iostream>

#include "common/os/files.h"
#include "host/cli/command.h"
#include "host/cli/report_files.h"
#include "host/report/json_reader.h"
#include "host/report/text.h"
#include "host/support/input_error.h"

namespace sil::cli {
namespace fs = std::filesystem;

namespace {

bool has_timeline(const RunResult& run) {
  return std::any_of(run.tests.begin(), run.tests.end(),
                     [](const TestResult& test) { return test.timeline.has_value(); });
}

}  // namespace

int report_command(RunOptions options) {
  const std::string& file = options.paths.at(0);
  const bool is_unasked =
      (options.html + options.markdown + options.junit + options.trace + options.gitlab).empty() &&
      !options.github;
  if (is_unasked) options.html = fs::path(file).replace_extension(".html").string();
  claim_outputs(outputs_of(options), options.paths);
  std::vector<RunResult> runs;
  try {
    runs = report::runs_from_json(os::read_file(file), file);
    if (!options.trace.empty() && std::none_of(runs.begin(), runs.end(), has_timeline))
      throw InputError("--trace: " + file + " has no timeline; give --trace to the run");
  } catch (const std::runtime_error& refusal) {
    withdraw_reports(outputs_of(options), options.paths, refusal.what());
    throw;
  }
  write_reports_again(options, runs);
  if (is_unasked) std::cout << "Wrote " << report::printable(options.html) << '\n';
  return kExitPassed;
}

}  // namespace sil::cli
