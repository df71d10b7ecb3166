#pragma once

#include <string>
#include <vector>

#include "host/result/result.h"

namespace sil::mutate {

enum class Fate {
  caught,
  survived,
  does_not_build,
  // A comment says that it is equivalent.
  marked,
  // The preprocessor drops its line in every test.
  inactive,
  // The run ended first.
  not_run,
};

// What became of one mutant.
struct Trial {
  // As the user would name it from the current folder.
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string kind;
  std::string change;
  // The whole line, without its indentation.
  std::string before;
  std::string after;
  Fate fate = Fate::not_run;
  // The test that failed, or else one that did not pass, and the kind of its first finding.
  std::string test;
  std::string finding;
};

struct Trials {
  std::uint64_t seed = 0;
  // Empty if every mutant was tried.
  std::string problem;
  // "gpu" or "cpu". Empty if the target was never reached.
  std::string target;
  std::vector<Trial> mutants;
  double seconds = 0;

  [[nodiscard]] std::size_t count(Fate fate) const;
};

// Sets the fate, the test and the finding from the results of the mutant's tests.
void judge(Trial& trial, const std::vector<TestResult>& results);

// For the terminal.
std::string survivor_text(const Trial& trial);
std::string summary_text(const Trials& trials);

std::string to_json(const Trials& trials);

}  // namespace sil::mutate
