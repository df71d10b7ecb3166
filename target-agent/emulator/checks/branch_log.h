#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "proto/sil/run.pb.h"
#include "target-agent/emulator/checks/line_counts.h"

namespace sil::emulator {

// The ways that the conditions of device code go in one run, and the operands of those that the run
// traces. The probes of silpil_cpu/branches.h have no handle for it, so there is one a process.
class BranchLog {
 public:
  static BranchLog& get();

  // `exported` is a new build's `sil_branch_table`, or null. Returns what it holds.
  v1::BranchTable load(const void* exported);

  void begin(const v1::Run& run);
  // Moves what is new since the last call into `result`.
  void report(v1::RunResult& result);

  struct Operands {
    v1::Evaluation::Relation relation;
    bool are_integers;
    double left;
    double right;
    double gap;
  };
  void add(unsigned way, std::uint32_t thread, const Operands& operands);
  void add_line(unsigned statement) {
    if (counts_) counts_->add_line(statement);
  }

  // Whether ways() is all that it keeps in this run.
  [[nodiscard]] bool keeps_only_ways() const { return !counts_ && traces_.empty(); }
  [[nodiscard]] const std::vector<std::uint32_t>& ways() const { return ways_; }

 private:
  struct Trace {
    std::uint32_t condition = 0;
    unsigned listed = 0;
    std::optional<v1::Evaluation> nearest;
    bool is_nearest_new = false;
  };

  // Only for a build that has counters.
  std::optional<LineCounts> counts_;
  std::vector<std::uint32_t> ways_;
  std::size_t ways_reported_ = 0;
  // In the order of their conditions.
  std::vector<Trace> traces_;
  std::vector<v1::Evaluation> evaluations_;
};

}  // namespace sil::emulator
