#pragma once

#include "host/target/subject.h"

namespace sil::examine {

struct Timing {
  std::optional<StepTimes> steps;
  std::optional<double> seconds;
  std::vector<Finding> findings;
  // If a miss did not repeat.
  std::optional<std::string> note;
};

// The times of an undisturbed run that has completed, held against the test's deadline if it is on
// a GPU. A miss is a finding if it shows again in two fresh copies of the code.
Timing time_steps(const suite::Test& test, const plan::Case& planned, const Tensors& inputs,
                  const v1::RunResult& run, target::Subject& subject);

}  // namespace sil::examine
