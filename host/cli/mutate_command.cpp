#include "host/cli/mutate_command.h"

#include <fmt/core.h>

#include <cstdlib>
#include <iostream>

#include "common/os/files.h"
#include "host/cli/interrupts.h"
#include "host/cli/report_files.h"
#include "host/cli/write_report.h"
#include "host/code/kind.h"
#include "host/mutate/campaign.h"
#include "host/report/text.h"
#include "host/support/input_error.h"
#include "host/target/errors.h"

namespace sil::cli {
namespace {
using mutate::Fate;

void try_all(mutate::Campaign& campaign, const mutate::Trials& trials) {
  for (const TestResult& skipped : campaign.check_original()) {
    complain(fmt::format("{}:{}: {} is left out: {}", skipped.suite, skipped.line, skipped.name,
                         skipped.findings.at(0).message));
  }
  const std::size_t total = trials.count(Fate::not_run);
  std::cout << fmt::format("The tests pass on the {} target. Trying {}.\n",
                           trials.target == "gpu" ? "GPU" : "CPU", report::counted(total, "mutant"))
            << std::flush;
  const bool is_live = ::isatty(STDOUT_FILENO) != 0;
  campaign.run([&](const mutate::Trial& trial) {
    if (trial.fate == Fate::survived) std::cout << mutate::survivor_text(trial);
    // Whatever follows is longer, and overwrites it.
    if (is_live) std::cout << total - trials.count(Fate::not_run) << '/' << total << '\r';
    std::cout.flush();
  });
}

int run_campaign(const RunOptions& options, mutate::Trials& trials) {
  auto tests = session::tests_at(options.paths, options);
  std::erase_if(tests, [](const plan::PlannedTest& planned) {
    const suite::Test& test = planned.test;
    const std::optional<std::string> why = code::kind_of(test).why_no_mutants();
    if (why)
      complain(fmt::format("{}:{}: {} is left out: {}", test.suite, test.line, test.name, *why));
    return why.has_value();
  });

  hold_interrupts();
  // No mutant's build is of use again, so the agents get a cache that ends with the copies.
  const os::TemporaryFolder scratch(os::scratch_folder().lexically_normal());
  ::setenv("SIL_CACHE_DIR", scratch.path().c_str(), 1);
  mutate::Campaign campaign(tests, options.device, scratch.path(), trials);
  const Interrupts interrupts([&] { campaign.stop(); });
  try {
    try_all(campaign, trials);
  } catch (const std::exception&) {
    if (interrupts.signal() == 0) throw;
    trials.problem = kInterrupted;
    return 128 + interrupts.signal();
  }
  if (trials.count(Fate::survived) > 0) return kExitFailed;
  if (trials.count(Fate::caught) > 0) return kExitPassed;
  throw InputError("no mutants: none could be built");
}

}  // namespace

int mutate_command(const RunOptions& options) {
  claim_outputs(outputs_of(options, Output::Kind::mutants), options.paths);
  if (!options.json.empty() && takes_early_report(options.json)) {
    write_report(options.json, mutate::to_json({.seed = options.seed, .problem = kUnfinished}));
  }
  const auto start = std::chrono::steady_clock::now();
  mutate::Trials trials{.seed = options.seed};
  int code = kExitMistake;
  try {
    code = run_campaign(options, trials);
  } catch (const InputError& mistake) {
    trials.problem = mistake.what();
  } catch (const target::TargetLost& lost) {
    trials.problem = lost.what();
    code = exit_code_for(trials.problem, kExitNoTarget);
  }
  trials.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (trials.count(Fate::not_run) + trials.count(Fate::marked) < trials.mutants.size()) {
    std::cout << mutate::summary_text(trials) << std::flush;
  }
  complain(trials.problem);
  if (!options.json.empty()) write_report(options.json, mutate::to_json(trials));
  return code;
}

}  // namespace sil::cli
