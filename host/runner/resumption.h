#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "host/runner/selection.h"

namespace sil::runner {

// Decides which results of an earlier run on the same target still stand.
class Resumption {
 public:
  Resumption() = default;

  // `settings` spells out whatever else a verdict depends on: the release, the seed and options.
  Resumption(std::string settings, const std::vector<TestResult>& earlier);

  // `code` stands for its sources and headers, and those of its helpers.
  [[nodiscard]] std::string fingerprint_of(const PlannedTest& planned,
                                           const std::string& code) const;

  // The earlier result, unless the test has changed or did not come to a verdict on its code.
  std::optional<TestResult> take(const suite::Test& test, const std::string& fingerprint);

 private:
  std::string settings_;
  std::map<std::string, TestResult> by_fingerprint_;
};

}  // namespace sil::runner
