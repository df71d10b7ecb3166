#pragma once

#include <string>
#include <vector>

#include "host/plan/selection.h"
#include "host/reference/omission.h"

namespace sil::examine {

// What a test's result says of the cases that were left out, where the user can do something about
// it. The test must outlive it.
class Omissions {
 public:
  explicit Omissions(const plan::PlannedTest& planned) : planned_(planned) {}

  void add(const plan::Case& left_out, reference::Omission omission);

  // A sentence each, those of the plan included.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  const plan::PlannedTest& planned_;
  std::string corner_note_;
  std::size_t not_recorded_ = 0;
};

}  // namespace sil::examine
