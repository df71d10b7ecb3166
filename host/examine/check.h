#pragma once

#include <memory>

#include "host/examine/evidence.h"
#include "host/reference/callee.h"
#include "host/target/waivers.h"

namespace sil::examine {

// One way in which a case can fail. Each is a file in checks/, and is listed in check.cpp.
//
// A test gets its own checks, which see its cases one at a time and so may remember something from
// case to case. An Examination calls each stage for every check, in the order of the list, and a
// check overrides the stages that it needs. It reads the evidence, may ask the subject for more
// runs, and adds findings. Those runs cost every case time, so make them only once something is
// wrong. A check may throw target::TestStopped and target::TargetLost.
class Check {
 public:
  virtual ~Check() = default;

  // The runs from `first` up to evidence.runs_shown are new, and may have failed or be missing. The
  // first two come together. A third is shown only if they were clean.
  virtual void screen(Evidence& /*evidence*/, std::size_t /*first*/) {}

  // This run has completed, and its outputs are arranged.
  virtual void judge(Evidence& /*evidence*/, std::size_t /*run*/) {}

  // No more runs will be shown.
  virtual void conclude(Evidence& /*evidence*/) {}

  // Whether it would fail a clean case for these outputs, which differ from those of run 0. This
  // adds no finding.
  virtual bool rejects(Evidence& /*evidence*/, const Tensors& /*outputs*/) { return false; }
};

using Checks = std::vector<std::unique_ptr<Check>>;

// Says what a check could not judge. The test shows each such sentence once.
inline void leave_unjudged(Evidence& evidence, std::string sentence) {
  evidence.job.results[0].unchecked.push_back(std::move(sentence));
}

// Whether the test's `allow` covers a finding that the host has made, which is then noted.
inline bool is_waived(Evidence& evidence, const Finding& finding) {
  const std::optional<unsigned> waiver = target::waiver_of(finding, evidence.question.test);
  if (waiver) evidence.job.results[0].waived.push_back(*waiver);
  return waiver.has_value();
}

// Beside code that runs as PTX, the same code compiled from its source. It has every access and
// condition as written. Its numbers are not a GPU's, so its outputs are never judged.
struct Twin {
  std::optional<target::Subject> subject;
  // False if the source front end can't build the code, or has failed to run it.
  bool is_usable = false;
};

// All must outlive the checks.
struct CheckedTest {
  const suite::Test& test;
  // The test's `check` function, or null.
  reference::Callee* users_check = nullptr;
  // Null unless the code runs as PTX.
  Twin* twin = nullptr;
};

// Those that apply to the test.
Checks checks_for(const CheckedTest& checked);

// Each gives null if it does not apply.
std::unique_ptr<Check> check_of_faults(const CheckedTest& checked);
std::unique_ptr<Check> check_of_unwritten(const CheckedTest& checked);
std::unique_ptr<Check> check_of_agreement(const CheckedTest& checked);
std::unique_ptr<Check> check_of_determinism(const CheckedTest& checked);
std::unique_ptr<Check> check_of_values(const CheckedTest& checked);
std::unique_ptr<Check> check_of_the_user(const CheckedTest& checked);
std::unique_ptr<Check> check_of_slices(const CheckedTest& checked);
std::unique_ptr<Check> check_of_barriers(const CheckedTest& checked);
std::unique_ptr<Check> check_as_written(const CheckedTest& checked);
std::unique_ptr<Check> check_of_suspicions(const CheckedTest& checked);
std::unique_ptr<Check> check_of_leaks(const CheckedTest& checked);
std::unique_ptr<Check> check_of_call_time(const CheckedTest& checked);
std::unique_ptr<Check> check_of_deadline(const CheckedTest& checked);

}  // namespace sil::examine
