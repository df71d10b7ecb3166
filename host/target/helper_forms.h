#pragma once

#include <map>

#include "host/target/executor.h"

namespace sil::target {

// One way to call a compiled reference, `prepare`, check or plant.
struct HelperForm {
  code::Convention convention;
  // For each parameter. Wanted values keep their digits, and inputs that a helper makes have their
  // declared types.
  std::vector<Scalar> output_scalars;
};

struct HelperForms {
  // Never empty. A template has one for each type that it was built with.
  std::map<Variant, HelperForm> by_variant;
  // A check has a last parameter for what the code under test returned.
  bool takes_returned_value = false;
};

// The forms of the loaded helper that take the test's `args`. Throws TestStopped if none does.
HelperForms forms_of(const Executor& executor, const suite::Test& test, suite::Purpose purpose);

}  // namespace sil::target
