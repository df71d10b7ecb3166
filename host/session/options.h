#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

// What a caller asks of a session. The defaults are those of `sil run`, except that no file is
// written.
namespace sil::session {

// With `automatic`, the CPU target is taken only where there is no GPU.
enum class Device { automatic, gpu, cpu };

// As the command line and the agent spell it.
constexpr const char* name_of(Device device) {
  return device == Device::gpu ? "gpu" : device == Device::cpu ? "cpu" : "auto";
}

// Where a session runs its tests: on this machine, unless it names a board.
struct Target {
  // Of this machine. A board's entry says which device the board uses.
  Device device = Device::automatic;
  // A board or a pool of boards.toml, or "user@host".
  std::optional<std::string> board;
  // The GPUs of this machine that share each run. Without any, the first one runs all tests, or
  // the one that CTest has allotted.
  std::set<unsigned> gpus;
  bool uses_all_gpus = false;
  // Tool::debugger needs this, since a debugger reads our standard input.
  bool lends_input = false;
};

// What the cases are also run under, once they have been judged.
enum class Tool { none, sanitizers, coverage, debugger };

struct Timing {
  enum class Cache { warm, cold };
  enum class Timer { cupti, events };
  enum class Timeline { none, if_possible, required };

  // Each case of a test that passes is timed, as by `sil bench`.
  bool samples = false;
  // Where these two are absent, they follow the baseline.
  std::optional<Cache> cache;
  std::optional<Timer> timer;
  // A file of results. A case that has become slower than there fails.
  std::string baseline;
  std::optional<double> threshold_percent;
  Timeline timeline = Timeline::none;
};

constexpr const char* name_of(Timing::Cache cache) {
  return cache == Timing::Cache::cold ? "cold" : "warm";
}
constexpr const char* name_of(Timing::Timer timer) {
  return timer == Timing::Timer::cupti ? "cupti" : "events";
}

// Give the same options to the function that plans the tests and to the run.
struct Options {
  // What becomes of the arrays of a test's first failed case, or of its last case.
  enum class Arrays {
    dropped,
    // These two write to .sil/ in the current folder.
    saved_if_failed,
    saved,
    // The outputs of each test that passes are in the outcome.
    returned,
  };

  // Globs for the names of the tests. Without any, all are taken.
  std::vector<std::string> filters;
  // Empty for all cases.
  std::string case_id;
  std::uint64_t seed = 0;
  // For every test: folders of headers, and macros as "NAME" or "NAME=VALUE".
  std::vector<std::string> include;
  std::vector<std::string> defines;
  // A compile_commands.json or its folder, for the tests that name none.
  std::string compile_commands;
  // A folder whose recordings stand in for the references.
  std::string recordings;
  // "orin". The CPU target takes that Jetson's limits, whatever architecture a suite names.
  std::string like;
  // Otherwise outputs are only compared.
  bool is_checked = true;
  // A skipped test is an error.
  bool strict = false;
  // The run is then incomplete, unless the test that failed was the last to finish.
  bool ends_at_first_failure = false;
  Arrays arrays = Arrays::dropped;
  Tool tool = Tool::none;
  Timing timing;
};

}  // namespace sil::session
