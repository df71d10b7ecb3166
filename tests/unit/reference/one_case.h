#pragma once

#include <cstring>

#include "host/examine/inputs.h"
#include "host/plan/plan.h"
#include "host/target/errors.h"
#include "tests/unit/suite/suite_folder.h"

namespace sil::testing {

using Numbers = std::vector<double>;

inline Numbers numbers_in(const Tensor& tensor) {
  Numbers numbers(tensor.count());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = tensor.value(i);
  return numbers;
}

inline Tensor tensor_of(const Numbers& numbers, os::SharedArena& arena) {
  Tensor tensor(arena, Scalar::f64, numbers.size());
  std::memcpy(tensor.at(0), numbers.data(), tensor.bytes().size());
  return tensor;
}

// The first case of the test that has `keys` beside the defaults of a SuiteFolder.
struct FirstCase {
  FirstCase(const SuiteFolder& folder, const std::string& keys) : test(folder.test(keys)) {}

  os::SharedArena arena{std::size_t{16} << 20};
  suite::Test test;
  plan::Case planned = plan::cases_of(test, 0).at(0);
  Tensors inputs = examine::draw_inputs(test, planned, arena);
};

// The message with which a helper ends the test. It must not blame the code under test.
template <class Work>
std::string reference_error_of(const Work& work) {
  try {
    work();
  } catch (const target::TestStopped& stopped) {
    const bool is_blamed = stopped.finding.kind == FindingKind::reference_error;
    return is_blamed ? stopped.finding.message : "another kind of finding";
  }
  return "no error";
}

}  // namespace sil::testing
