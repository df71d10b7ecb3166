#include "host/session/selection.h"

#include <fmt/core.h>

#include "common/base/jetsons.h"
#include "common/base/verbose.h"
#include "host/code/kind.h"
#include "host/comparands/reader.h"
#include "host/session/resuming.h"
#include "host/session/timing_plan.h"
#include "host/shards/dealing.h"
#include "host/suite/load.h"
#include "host/suite/words.h"
#include "host/support/input_error.h"

namespace sil::session {
namespace fs = std::filesystem;

namespace {

void use_recordings(const std::string& folder, Tests& tests) {
  if (!fs::is_directory(folder))
    throw InputError(
        fmt::format("--recordings: there is no folder {}; `sil record` makes it", folder));
  for (plan::PlannedTest& planned : tests) {
    planned.recordings = folder;
    // Smaller cases were not recorded.
    if (planned.test.has(suite::Purpose::reference) || planned.test.has(suite::Purpose::prepare))
      planned.shrink_seed.reset();
  }
}

// Leaves the first case of the only test.
void narrow_for_debugger(Tests& tests) {
  if (tests.size() > 1) {
    throw InputError(fmt::format(
        "--debug takes one test, but {} are selected ({}, {}{}); choose one with --filter",
        tests.size(), tests[0].test.name, tests[1].test.name, tests.size() > 2 ? ", ..." : ""));
  }
  tests.at(0).cases.resize(1);
  tests[0].shrink_seed.reset();
}

}  // namespace

suite::Additions additions_of(const Options& options) {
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
  if (!options.compile_commands.empty())
    additions.compile_commands = fs::absolute(options.compile_commands);
  return additions;
}

Tests tests_at(const std::vector<std::string>& paths, const Options& options) {
  const verbose::Step step([] { return "reading the suites and planning their cases"; });
  std::vector<fs::path> places(paths.begin(), paths.end());
  if (places.empty()) places.emplace_back(".");
  return plan_tests(suite::load(places, code::rules(), additions_of(options)), options);
}

Tests plan_tests(std::vector<suite::Test> read, const Options& options) {
  code::SourceFiles files;
  Tests tests = plan::select(std::move(read), options.filters, options.case_id, options.seed,
                             [&](const auto& test, const auto& defines) {
                               return comparands::read(test, defines, files);
                             });
  const Jetson* like = jetson_called(options.like);
  if (like == nullptr && !options.like.empty())
    throw InputError("--like takes nano, tx2, xavier, orin or thor, not " + options.like);
  for (plan::PlannedTest& planned : tests) {
    planned.is_checked = options.is_checked;
    if (like != nullptr) planned.like = like->architecture;
    planned.saves_arrays =
        options.arrays == Options::Arrays::saved || options.arrays == Options::Arrays::returned;
  }
  if (!options.recordings.empty()) use_recordings(options.recordings, tests);
  if (options.tool == Tool::debugger) narrow_for_debugger(tests);
  return tests;
}

Tests tests_of_shard(const Tests& all, const Options& options, const std::string& board,
                     Shard& shard) {
  const TimingPlan timing(options, board, all);
  return shards::take_share(all, timing.measuring().baseline, settings_of(options, timing), shard);
}

}  // namespace sil::session
