#include "host/cli/compare_command.h"

#include <iostream>

#include "common/os/files.h"
#include "host/cli/command.h"
#include "host/report/comparison.h"
#include "host/report/json_reader.h"
#include "host/support/input_error.h"

namespace sil::cli {

int compare_command(const std::vector<std::string>& files) {
  std::vector<std::pair<std::string, RunResult>> runs;
  bool are_whole = true;
  for (const std::string& file : files) {
    for (RunResult& run : report::runs_from_json(os::read_file(file), file)) {
      are_whole = are_whole && run.complete && !run.tests.empty();
      const std::string board = run.target.board.empty() ? "" : ", board " + run.target.board;
      runs.emplace_back(file + board, std::move(run));
    }
  }
  if (runs.size() < 2) throw InputError("compare needs two files, or one of several boards");
  std::size_t disagreements = 0;
  for (std::size_t i = 1; i < runs.size(); ++i) {
    const report::Comparison comparison =
        report::compare_runs(runs[0].second, runs[0].first, runs[i].second, runs[i].first);
    std::cout << (i > 1 ? "\n" : "") << comparison.text;
    disagreements += comparison.disagreements;
  }
  return disagreements > 0 ? kExitFailed : are_whole ? kExitPassed : kExitMistake;
}

}  // namespace sil::cli
