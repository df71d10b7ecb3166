#pragma once

#include <map>
#include <optional>

#include "host/examine/checker.h"
#include "host/explain/snapshot.h"
#include "host/target/subject.h"
#include "host/verdict/output_judge.h"

namespace sil::examine {

// Everything that the runs of one case show. The question must outlive it.
class Examination {
 public:
  // `job` is the subject's job for this case, with results or not. More runs are made as needed.
  // `checker` may be null.
  Examination(target::Subject& subject, const verdict::Question& question, Checker* checker,
              target::Job job);

  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  [[nodiscard]] const std::optional<std::string>& note() const { return note_; }
  [[nodiscard]] CaseResult result() const;
  [[nodiscard]] const plan::Case& planned() const { return question_.planned; }
  [[nodiscard]] explain::Snapshot snapshot() const;
  [[nodiscard]] std::vector<KernelUse> kernels(const v1::BuildResponse& build) const;
  // Of a case with steps.
  [[nodiscard]] std::vector<Signal> signals() const;
  [[nodiscard]] bool lost_worker() const { return job_.results.back().worker_lost(); }

  // Whether a finding or a NaN rests on the wanted values, so that they deserve a second look.
  [[nodiscard]] bool doubts_want() const;

  // For each output, why its check could not have failed, if so.
  [[nodiscard]] std::map<std::string, std::optional<std::string>> vacuity() const;

  // A sentence if the reference is less accurate than the code under test. It costs runs of the
  // reference, so it looks only where the allowance had to be probed, or, `anyway`, at reductions.
  std::optional<std::string> doubt_reference(bool anyway);

 private:
  struct Output {
    std::size_t argument;
    // Absent if nothing is wanted of it but that the check says yes.
    std::optional<verdict::OutputJudge> judge;
    // Arranged, for each run. Empty where that can't be done.
    Tensors got;
    // Of the worst run.
    std::optional<verdict::Ruling> ruling;
    std::size_t run = 0;
    bool is_unwritten = false;
  };

  void examine();
  void add_faults(std::size_t run);
  void add_tentative_faults();
  void find_unwritten();
  void add(const verdict::BadExtent& bad);
  void arrange(std::size_t run);
  void check(std::size_t run);
  void time();
  // With run 0. False if they disagree so much that further runs add nothing.
  bool compare_runs(Output& output, std::size_t other, bool has_a_cause);
  void require_same_bits(const Output& output, std::size_t other);
  void judge(std::size_t run);
  void compare_runs(std::size_t runs);
  // Whether the flush run failed only for lack of alignment.
  bool flush_run_needs_alignment();
  [[nodiscard]] bool completed(std::size_t run) const;
  [[nodiscard]] bool is_clean() const;
  void add(Finding finding);

  target::Subject& subject_;
  const verdict::Question& question_;
  Checker* checker_;
  target::Job job_;
  std::deque<Output> outputs_;
  std::vector<Finding> findings_;
  std::optional<double> seconds_;
  std::optional<StepTimes> times_;
  std::optional<std::string> note_;
  // They explain why runs disagree, so that need not be looked into.
  bool findings_are_causes_ = true;
};

}  // namespace sil::examine
