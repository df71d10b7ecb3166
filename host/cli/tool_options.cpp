#include "host/cli/tool_options.h"

#include <fmt/core.h>

#include "host/support/input_error.h"

namespace sil::cli {

passes::Tools::Kind tool_of(const RunOptions& options) {
  using Kind = passes::Tools::Kind;
  if (options.debug) return Kind::debugger;
  if (options.coverage) return Kind::coverage;
  return options.sanitize ? Kind::sanitizers : Kind::none;
}

void check_tool_options(const RunOptions& options) {
  if (options.debug && options.needs_board) {
    throw InputError(
        "--debug needs the target on this machine; run `sil run --debug` on the board");
  }
  if (options.coverage && options.target == "gpu") {
    throw InputError("--coverage is measured on the CPU target; leave out --target gpu");
  }
  if (!options.gpus.empty() && local_target(options) == "cpu")
    throw InputError("--gpus does not go with the CPU target");
  if (options.coverage && options.boards.size() > 1) throw InputError("--coverage takes one board");
}

std::string local_target(const RunOptions& options) {
  return options.needs_board || options.coverage ? "cpu" : options.target;
}

void narrow_for_debugger(std::vector<plan::PlannedTest>& tests) {
  if (tests.size() > 1) {
    throw InputError(fmt::format(
        "--debug takes one test, but {} are selected ({}, {}{}); choose one with --filter",
        tests.size(), tests[0].test.name, tests[1].test.name, tests.size() > 2 ? ", ..." : ""));
  }
  tests.at(0).cases.resize(1);
  tests[0].shrink_seed.reset();
}

void check_target(const RunOptions& options, const TargetInfo& target) {
  const bool is_gpu = target.kind == "gpu";
  if (options.sanitize && !is_gpu) {
    throw InputError(
        "--sanitize needs a GPU, but the target is the CPU, which makes its own checks in every "
        "run");
  }
  if (options.coverage && is_gpu) {
    throw InputError("--coverage is measured on the CPU target, but this board's agent uses a GPU");
  }
}

}  // namespace sil::cli
