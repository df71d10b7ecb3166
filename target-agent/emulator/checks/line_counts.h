#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "proto/sil/run.pb.h"

namespace sil::emulator {

// How often the lines and branches of a build for coverage run.
class LineCounts {
 public:
  explicit LineCounts(v1::BranchTable table);

  // The indices are the table's. A kernel of an earlier build may still be queued, so others are
  // dropped.
  void add_line(unsigned statement) {
    if (statement < lines_.size()) ++lines_[statement];
  }
  void add_branch(unsigned condition, bool holds) {
    if (condition < branches_.size()) ++branches_[condition].at(holds ? 0 : 1);
  }

  // Moves the counts into `result`. Only the first time are those of 0 among them.
  void report(v1::RunResult& result);

 private:
  v1::BranchTable table_;
  std::vector<std::uint64_t> lines_;
  std::vector<std::array<std::uint64_t, 2>> branches_;
  bool has_reported_ = false;
};

}  // namespace sil::emulator
