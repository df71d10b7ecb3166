#pragma once

#include <map>
#include <optional>

#include "host/runner/snapshot.h"
#include "host/runner/subject.h"
#include "host/verdict/output_judge.h"
#include "host/verdict/unwritten.h"

namespace sil::runner {

// Everything that the runs of one case show. The question must outlive it.
class Examination {
 public:
  // `job` is the subject's job for this case, with results or not. More runs are made as needed.
  Examination(Subject& subject, const verdict::Question& question, target::Job job);

  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  [[nodiscard]] CaseResult result() const;
  [[nodiscard]] const plan::Case& planned() const { return question_.planned; }
  [[nodiscard]] Snapshot snapshot() const;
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
    verdict::OutputJudge judge;
    // Of the worst run.
    std::optional<verdict::Ruling> ruling;
    std::size_t run = 0;
    bool is_unwritten = false;
  };

  void examine();
  void add_faults(std::size_t run);
  void add_tentative_faults();
  void find_unwritten();
  [[nodiscard]] Finding unwritten_finding(const Output& output, const verdict::Unwritten& unwritten,
                                          const std::string& what) const;
  [[nodiscard]] Finding explained_mismatch(const Output& output) const;
  [[nodiscard]] std::vector<std::string> places_of(const std::vector<std::size_t>& wrong,
                                                   const verdict::Indexing& indexing) const;
  void note_slight_difference(Output& output, const Tensor& first, const Tensor& other);
  void judge(std::size_t run);
  void compare_runs(std::size_t runs);
  // Whether the flush run failed only for lack of alignment.
  bool flush_run_needs_alignment();
  [[nodiscard]] bool completed(std::size_t run) const;
  [[nodiscard]] bool is_clean() const;
  void add(Finding finding);

  Subject& subject_;
  const verdict::Question& question_;
  target::Job job_;
  std::deque<Output> outputs_;
  std::vector<Finding> findings_;
  // They explain why runs disagree, so that need not be looked into.
  bool findings_are_causes_ = true;
};

}  // namespace sil::runner
