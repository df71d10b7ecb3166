#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/verdict/compare.h"

namespace sil::explain {

// The inputs and outputs of a case.
struct Snapshot {
  struct Array {
    // "x", "y.got" or "y.want".
    std::string name;
    std::vector<std::uint64_t> shape;
    Tensor tensor;
  };
  struct WrongOutput {
    std::string name;
    std::vector<std::uint64_t> shape;
    Tensor got;
    Tensor want;
    verdict::Bound bound;
  };
  std::string case_id;
  std::vector<Array> arrays;
  std::vector<WrongOutput> wrong_outputs;
};

// Writes them as .npy files under .sil/, in place of the test's earlier ones. The result gets the
// folder, or a note that says why not.
void save(TestResult& test, const Snapshot& snapshot, const std::string& board);

}  // namespace sil::explain
