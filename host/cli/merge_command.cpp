#include "host/cli/merge_command.h"

#include <unistd.h>

#include <iostream>

#include "common/os/files.h"
#include "host/cli/command.h"
#include "host/cli/report_files.h"
#include "host/report/json_reader.h"
#include "host/report/terminal.h"
#include "host/shards/merging.h"
#include "host/support/input_error.h"

namespace sil::cli {

int merge_command(const RunOptions& options) {
  const std::vector<Output> outputs = outputs_of(options, Output::Kind::merged);
  claim_outputs(outputs, options.paths);
  withdraw_reports(outputs, options.paths, "the merge did not finish");
  std::vector<RunResult> runs;
  try {
    std::vector<shards::Part> parts;
    parts.reserve(options.paths.size());
    for (const std::string& file : options.paths)
      parts.push_back({file, report::runs_from_json(os::read_file(file), file)});
    runs = shards::merge(std::move(parts));
  } catch (const std::runtime_error& refusal) {
    complain(refusal.what());
    const RunResult nothing{.complete = false, .problem = refusal.what()};
    write_reports_again(options, {&nothing, 1});
    return kExitMistake;
  }
  return present(options, runs);
}

int present(const RunOptions& options, const std::vector<RunResult>& runs) {
  for (const RunResult& run : runs)
    report::Terminal(std::cout, ::isatty(STDOUT_FILENO) != 0, terminal_width()).replay(run);
  return end_with_reports(exit_code_of(runs), options, runs);
}

}  // namespace sil::cli
