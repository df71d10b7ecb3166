#pragma once

#include <exception>
#include <stdexcept>

#include "host/result/result.h"

namespace sil::target {

// The agent can't be reached, was lost, or can't use its device. It ends the run with exit code 3.
struct TargetLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Ends one test.
struct TestStopped : std::exception {
  explicit TestStopped(Finding cause) : finding(std::move(cause)) {}
  Finding finding;
};

}  // namespace sil::target
