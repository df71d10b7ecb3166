#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "proto/sil/run.pb.h"

namespace sil::emulator {

// The ways that the conditions of device code go in one run, and the operands of those that the run
// traces. The probes of silpil_cpu/branches.h have no handle for it, so there is one a process.
class BranchLog {
 public:
  static BranchLog& get();

  // `table` is what a build exports as `sil_branch_table`, or null.
  static v1::BranchTable read_table(const void* table);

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

 private:
  struct Trace {
    std::uint32_t condition = 0;
    unsigned listed = 0;
    std::optional<v1::Evaluation> nearest;
    bool is_nearest_new = false;
  };

  std::vector<std::uint32_t> ways_;
  std::size_t ways_reported_ = 0;
  // In the order of their conditions.
  std::vector<Trace> traces_;
  std::vector<v1::Evaluation> evaluations_;
};

}  // namespace sil::emulator
