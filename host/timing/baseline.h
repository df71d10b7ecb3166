#pragma once

#include <map>
#include <set>
#include <string>

#include "host/result/result.h"

namespace sil::timing {

// The earlier run that this one is held against. Refusals are InputError.
class Baseline {
 public:
  // What is known of this run before it starts.
  struct Now {
    std::string board;
    std::uint64_t seed = 0;
    std::multiset<std::string> test_names;
  };

  // Of `runs`, which are those in `file`, it takes the one on the same board, or the only one.
  Baseline(std::vector<RunResult> runs, std::string file, Now now);

  // Refuses another device or another power mode.
  void check(const TargetInfo& target) const;

  // Null if it has none. Runs from different folders spell a suite differently, so a name that it
  // has only once is enough, unless this run has that name twice.
  [[nodiscard]] const TestResult* find(const std::string& suite, const std::string& name) const;

  [[nodiscard]] bool has_same_seed() const { return run_.seed == now_.seed; }

  [[nodiscard]] const RunResult& run() const { return run_; }

 private:
  RunResult run_;
  std::string file_;
  Now now_;
  std::multimap<std::string, std::size_t> by_name_;
};

// The baseline's case, and the same case now.
using CasePairs = std::vector<std::pair<const CaseResult*, CaseResult*>>;

// Whether its test was measured: it has passed, or was only slower than its own baseline.
bool is_fit_for_baseline(const TestResult& test, const CaseResult& result);

CasePairs passed_in_both(const TestResult& before, TestResult& now);

// Puts the earlier figures beside the cases of `now`, and notes each error that has grown.
void set_beside(const TestResult& before, bool has_same_inputs, TestResult& now);

// What has changed that may explain a slowdown, a sentence each.
std::vector<std::string> changes_between(const TestResult& before, const TestResult& now);

}  // namespace sil::timing
