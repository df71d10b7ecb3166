#pragma once

#include <functional>
#include <optional>
#include <span>

#include "host/reference/compiled_reference.h"
#include "host/runner/examination.h"

namespace sil::runner {

// The agents that a run uses. For `sil` they are the same.
struct Agents {
  target::AgentClient& target;
  target::AgentClient& references;
};

// What a test's cases with the same defines are run on.
struct Opens {
  v1::Open code;
  std::optional<v1::Open> reference;
};

// A case's scalars and input arrays, by argument.
Tensors draw_inputs(const suite::Test& test, const plan::Case& planned, os::SharedArena& arena);

// A test's code and its reference, loaded side by side. Everything here throws target::TestStopped
// and target::TargetLost.
class Rig {
 public:
  // Gets each case once it is examined, and returns false to stop.
  using OnCase = std::function<bool(Examination&, CaseResult)>;

  Rig(const suite::Test& test, const Agents& agents, const Opens& opens, const v1::Device& device,
      os::SharedArena& arena);

  // Drawing, the reference, the target and judging overlap: while one batch of cases is examined,
  // the next is running.
  void run(std::span<const plan::Case> cases, const OnCase& on_case);

 private:
  struct Batch {
    std::span<const plan::Case> cases;
    std::future<std::vector<target::Job>> on_target;
    std::future<std::vector<target::Job>> on_reference;
  };

  Batch submit(std::span<const plan::Case> cases);
  bool examine(Batch batch, const OnCase& on_case);
  [[nodiscard]] Tensors expected_values(const plan::Case& planned) const;

  const suite::Test& test_;
  os::SharedArena& arena_;
  std::optional<reference::CompiledReference> reference_;
  std::optional<Subject> subject_;
};

}  // namespace sil::runner
