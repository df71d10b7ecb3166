#pragma once

#include "host/target/machine.h"
#include "host/target/paced_run.h"
#include "host/verdict/model.h"

namespace sil::target {

// A test's code on the target, and the conditions that it is run under.
//
// Run 0 is undisturbed. Run 1 has another poison, its arrays at the far end of their pages, and its
// work reordered. On a GPU, run 2 has a third poison and arrays that end exactly at an unmapped
// page, which costs them the alignment that correct code may rely on. A fault that one set of
// conditions hides thus shows under another.
//
// Make jobs with job_for() and submit() them in batches, or run() one and wait. A crash or a hang
// is a result, and the next job gets a new worker. The code's statics live as long as the worker,
// so call restart() where they must start anew. Only job_for() may be called from several threads.
class Subject : public verdict::Model {
 public:
  static constexpr std::size_t kFlushRun = 2;

  // Throws target::TestStopped if the build can't be loaded or `args` does not fit it.
  Subject(const suite::Test& test, AgentClient& agent, const Open& open,
          code::Convention convention, const Machine& machine, os::SharedArena& arena);

  [[nodiscard]] Job job_for(const plan::Case& planned, const Tensors& inputs) const;
  [[nodiscard]] Job job_with(const plan::Case& planned, const Tensors& inputs,
                             const std::vector<Run>& runs) const;
  std::future<std::vector<Job>> submit(std::vector<Job> jobs);

  // These wait.
  Job run(const plan::Case& planned, const Tensors& inputs);
  Job run(const plan::Case& planned, const Tensors& inputs, const std::vector<Run>& runs);

  // Empty but on the CPU target, with its detectors.
  [[nodiscard]] BranchTable branch_table() const;
  // Absent unless it is on a GPU whose agent knows Run::stagger.
  [[nodiscard]] std::optional<StaggerTable> stagger_table() const;

  [[nodiscard]] std::vector<Run> runs_for(const plan::Case& planned) const;
  // The run that gives the time of a case that has passed, and whether that is run 0. An entry's
  // checks take longer than much of its work.
  [[nodiscard]] Run timed_run() const;
  [[nodiscard]] bool is_timed_by_run_0() const { return !times_apart_; }
  PacedRun begin(const plan::Case& planned, const Tensors& inputs, const Run& run);
  // Leaves each case only the runs that its test's keys need.
  void turn_checks_off() { is_checked_ = false; }
  [[nodiscard]] bool is_checked() const { return is_checked_; }
  void restart() { executor_.restart(); }

  // Gives later flush runs more alignment than `failed` had. False if that had all there is.
  bool concede_alignment(const Run& failed);

  // With a meter, on a GPU: why CUPTI is not used. Empty if it is.
  [[nodiscard]] std::string no_cupti() const;
  // Whether the build calls shared libraries that the user brought.
  [[nodiscard]] bool has_libraries() const;
  [[nodiscard]] bool is_whole_program() const;
  [[nodiscard]] const code::Convention& convention() const { return convention_; }
  [[nodiscard]] std::uint64_t device_bytes() const { return device_bytes_; }
  [[nodiscard]] bool is_on_gpu() const { return on_gpu_; }

  [[nodiscard]] bool is_code_under_test() const override { return true; }
  [[nodiscard]] bool supports(verdict::Arithmetic arithmetic) const override {
    return arithmetic == verdict::Arithmetic::best;
  }
  std::optional<Tensors> evaluate(const plan::Case& planned, const Tensors& inputs,
                                  verdict::Arithmetic arithmetic) override;

 private:
  const suite::Test& test_;
  os::SharedArena& arena_;
  code::Convention convention_;
  Executor executor_;
  std::uint64_t device_bytes_;
  bool on_gpu_;
  bool times_apart_;
  bool is_checked_ = true;
  unsigned flush_alignment_ = 1;
};

}  // namespace sil::target
