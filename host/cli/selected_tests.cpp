#include "host/cli/selected_tests.h"

#include <fmt/core.h>

#include "common/base/verbose.h"
#include "host/cli/timing_options.h"
#include "host/code/kind.h"
#include "host/shards/dealing.h"
#include "host/suite/load.h"
#include "host/suite/words.h"
#include "host/support/input_error.h"

namespace sil::cli {
namespace fs = std::filesystem;

suite::Additions additions_of(const RunOptions& options) {
  suite::Additions additions;
  for (const std::string& folder : options.include) {
    if (!fs::is_directory(folder)) throw InputError("--include: there is no folder " + folder);
    additions.include.push_back(fs::canonical(folder));
  }
  for (const std::string& define : options.defines) {
    const std::size_t sign = define.find('=');
    const std::string name = define.substr(0, sign);
    if (!suite::is_identifier(name))
      throw InputError("--define takes NAME or NAME=VALUE, not " + define);
    additions.defines[name] = sign == std::string::npos ? "1" : define.substr(sign + 1);
  }
  return additions;
}

std::vector<plan::PlannedTest> selected_tests(const RunOptions& options) {
  const verbose::Step step([] { return "reading the suites and planning their cases"; });
  std::vector<fs::path> paths(options.paths.begin(), options.paths.end());
  if (paths.empty()) paths.emplace_back(".");
  auto tests = plan::select(suite::load(paths, code::rules(), additions_of(options)),
                            options.filters, options.case_id, options.seed);
  for (plan::PlannedTest& planned : tests) {
    planned.is_checked = options.is_checked();
    planned.saves_arrays = options.saves_arrays;
  }
  if (options.recordings.empty()) return tests;
  if (!fs::is_directory(options.recordings)) {
    throw InputError(fmt::format("--recordings: there is no folder {}; `sil record` makes it",
                                 options.recordings));
  }
  for (plan::PlannedTest& planned : tests) {
    planned.recordings = options.recordings;
    // Smaller cases were not recorded.
    if (planned.test.has(suite::Purpose::reference) || planned.test.has(suite::Purpose::prepare))
      planned.shrink_seed.reset();
  }
  return tests;
}

std::vector<plan::PlannedTest> tests_of_shard(const RunOptions& options,
                                              const std::vector<plan::PlannedTest>& all,
                                              Shard& shard) {
  const TimingOptions timing(options, options.boards.empty() ? "" : options.boards[0], all);
  return shards::take_share(all, timing.measuring().baseline,
                            settings_of(options) + timing.settings(), shard);
}

}  // namespace sil::cli
