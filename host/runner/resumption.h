#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "host/runner/selection.h"
#include "proto/sil/agent.pb.h"

namespace sil::runner {

// Decides which results of an earlier run on the same target still stand.
class Resumption {
 public:
  Resumption() = default;

  // `settings` spells out whatever else a verdict depends on: the release, the seed and options.
  Resumption(std::string settings, const std::vector<TestResult>& earlier);

  // `requests` are all of its builds, which name its sources and headers by digest.
  [[nodiscard]] std::string fingerprint_of(const PlannedTest& planned,
                                           std::span<const v1::BuildRequest> requests) const;

  // The earlier result, unless the test has changed or did not come to a verdict on its code.
  std::optional<TestResult> take(const suite::Test& test, const std::string& fingerprint);

 private:
  std::string settings_;
  std::map<std::string, TestResult> by_fingerprint_;
};

}  // namespace sil::runner
