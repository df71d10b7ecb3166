#pragma once

#include <map>
#include <optional>

#include "host/runner/examination.h"

namespace sil::runner {

// Gathers the cases of one test into its result.
class Tally {
 public:
  Tally(const suite::Test& test, std::size_t planned_cases);

  // False once there are failures enough, or one that cost a worker.
  bool add(Examination& examination, CaseResult result);

  // Something that ended the test.
  void add(Finding finding);

  [[nodiscard]] std::size_t cases_done() const { return result_.cases.size(); }

  // With `strict`, a skipped test is an error.
  TestResult finish(bool strict) &&;

 private:
  void note_vacuity();

  TestResult result_;
  std::size_t planned_cases_;
  std::size_t failed_cases_ = 0;
  // For each output, why its check could not have failed, until a case comes in which it could.
  std::map<std::string, std::optional<std::string>> vacuity_;
  std::optional<std::string> doubt_;
};

}  // namespace sil::runner
