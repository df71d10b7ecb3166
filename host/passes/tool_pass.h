#pragma once

#include <functional>
#include <span>

#include "host/examine/rig.h"
#include "host/result/coverage.h"
#include "host/target/builds.h"

namespace sil::passes {

// What else a test's cases are run under, once they have been judged.
struct Tools {
  enum class Kind { none, sanitizers, coverage, debugger };
  Kind kind = Kind::none;
  // Optional. Called before the debugger takes the terminal.
  std::function<void()> before_debugger;
};

// Runs cases of one test, which have the same defines, once more under tools. It adds what they
// find to the test's result. Everything here throws target::TargetLost.
class ToolPass {
 public:
  using Cases = std::vector<const plan::Case*>;

  // How the ordinary runs were made.
  struct Code {
    target::AgentClient& agent;
    const target::Machine& machine;
    // The user's that its build read.
    std::vector<std::filesystem::path> files;
    const code::Convention& convention;
    std::function<std::vector<Tensors>(const Cases&)> inputs_of;
  };

  // `result` is that of the ordinary runs.
  ToolPass(const suite::Test& test, TestResult& result, Code code, os::SharedArena& arena)
      : test_(test), result_(result), code_(std::move(code)), arena_(arena) {}

  // Each `open` names the right build for the tool. These throw target::TestStopped if the tool
  // can't be used.
  void sanitize(target::Open open, std::span<const plan::Case> cases);
  Coverage measure_coverage(target::Open open, std::span<const plan::Case> cases);
  void debug(target::Open open, const plan::Case& planned);

 private:
  // Those that were judged, and that did not hang.
  [[nodiscard]] Cases worth_running(std::span<const plan::Case> cases) const;
  [[nodiscard]] bool has_failed(const plan::Case& planned) const;
  // One for each case, until the worker is lost. The last has the tool's account.
  std::vector<target::RunResult> run(const target::Open& open, const Cases& cases);
  void sanitize_batch(const target::Open& open, Cases cases);
  // Throws TestStopped if the tool failed, or if a case that had passed did not finish under it.
  void check_finished(target::Tool tool, const Cases& cases,
                      const std::vector<target::RunResult>& results) const;
  void report(const target::Fault& fault, const plan::Case& planned);

  const suite::Test& test_;
  TestResult& result_;
  Code code_;
  os::SharedArena& arena_;
};

}  // namespace sil::passes
