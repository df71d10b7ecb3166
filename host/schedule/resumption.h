#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "host/plan/selection.h"

namespace sil::schedule {

// Decides which results of an earlier run on the same target still stand.
class Resumption {
 public:
  Resumption() = default;

  // `settings` spells out whatever else a verdict depends on: the release, the seed and options.
  Resumption(std::string settings, const std::vector<TestResult>& earlier);

  // Of all that is known without running it. `code` is its recipe's.
  [[nodiscard]] std::string fingerprint_of(const plan::PlannedTest& planned,
                                           const std::string& code) const;

  // The earlier result, unless the test or a file that it used has changed, or it did not come to a
  // verdict on its code.
  std::optional<TestResult> take(const suite::Test& test, const std::string& fingerprint);

 private:
  std::string settings_;
  std::map<std::string, TestResult> by_fingerprint_;
};

}  // namespace sil::schedule
