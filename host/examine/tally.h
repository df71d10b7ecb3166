#pragma once

#include <optional>
#include <set>

#include "host/examine/evidence_count.h"
#include "host/examine/omissions.h"
#include "host/plan/selection.h"

namespace sil::examine {

// Gathers the cases of one test into its result.
class Tally {
 public:
  explicit Tally(const plan::PlannedTest& planned);

  // False once there are failures enough, or one that cost a worker.
  bool add(Examination& examination, CaseResult result);

  // A case that was tried while shrinking. If it failed, it is the smallest so far. Returns
  // whether.
  bool add_shrunk(Examination& examination, CaseResult result);

  // The failed case that is shown first, once, for shrinking.
  std::optional<plan::Case> take_case_to_shrink() { return std::exchange(to_shrink_, {}); }

  [[nodiscard]] bool has_timed_out() const;
  [[nodiscard]] const std::optional<explain::Snapshot>& snapshot() const { return snapshot_; }

  // Something that ended the test.
  void add(Finding finding);

  void add(const KernelUse& kernel) { result_.add(kernel); }

  // A repeat is dropped.
  void note(const std::string& sentence);

  // A case that was not planned is about to be added.
  void expect_another_case() { ++planned_cases_; }

  [[nodiscard]] std::size_t cases_done() const { return cases_done_; }

  // With `strict`, a skipped test is an error.
  TestResult finish(bool strict, bool is_on_gpu) &&;

 private:
  void list_waivers(bool is_on_gpu);

  const plan::PlannedTest& planned_;
  TestResult result_;
  std::size_t planned_cases_;
  // How many cases are done with the last that is not an added one.
  std::size_t end_of_core_;
  bool saves_arrays_;
  Omissions omissions_;
  std::size_t cases_done_ = 0;
  std::size_t failed_cases_ = 0;
  EvidenceCount evidence_;
  std::optional<std::string> doubt_;
  std::set<unsigned> waived_;
  std::optional<plan::Case> to_shrink_;
  std::optional<explain::Snapshot> snapshot_;
};

}  // namespace sil::examine
