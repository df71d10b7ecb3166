#include "host/cli/doctor_command.h"

#include <csignal>
#include <iostream>
#include <sstream>

#include "common/os/files.h"
#include "host/cli/report_files.h"
#include "host/cli/selected_tests.h"
#include "host/cli/target_agents.h"
#include "host/cli/write_report.h"
#include "host/report/checkup_text.h"
#include "host/report/json.h"
#include "host/report/terminal.h"
#include "host/schedule/runner.h"
#include "host/support/input_error.h"

namespace sil::cli {
namespace {

std::vector<Checkup::Item> items_of(const v1::Inspection& inspection) {
  std::vector<Checkup::Item> items;
  for (const v1::Inspection::Item& item : inspection.items()) {
    items.push_back({item.name(), item.detail(), item.fix()});
  }
  return items;
}

void inspect(const examine::Agents& agents, Checkup& checkup) {
  v1::InspectRequest request;
  const v1::Inspection inspection = agents.target.connection().inspect(request);
  checkup.on_target = items_of(inspection);
  for (const v1::Inspection::Property& property : inspection.properties()) {
    checkup.properties.emplace_back(property.name(), property.value());
  }
  if (agents.target.is_private()) return;
  request.set_only_host_tools(true);
  checkup.on_host = items_of(agents.references.connection().inspect(request));
}

schedule::Outcome try_kernel(const examine::Agents& agents, const std::string& board,
                             report::Terminal& terminal) {
  const auto tests = selected_tests(
      {.paths = {(os::installation_root() / "share/silpil/doctor/sil.toml").string()}});
  agents.target.on_waiting([&](unsigned ahead) { terminal.waiting(ahead); });
  const schedule::Observer observer{
      .target_reached =
          [&](TargetInfo& target) {
            target.board = board;
            terminal.start(target, tests.size(), 0);
          },
      .progress = [](const std::string&, std::size_t, std::size_t) {},
      .test_finished = [&](TestResult& test) { terminal.test_finished(test); }};
  return schedule::Runner(tests, agents, observer, {.strict = true}).run();
}

}  // namespace

int doctor_command(const RunOptions& options) {
  if (!options.json.empty() && options.json != "-") {
    claim_outputs(outputs_of(options, Output::Kind::checkup), {});
    const Checkup unfinished{.trial = {.complete = false, .problem = kUnfinished}};
    if (takes_early_report(options.json)) write_report(options.json, report::to_json(unfinished));
  }
  const auto targets = targets_of(options);
  if (targets.size() > 1) throw InputError("doctor takes one board");
  if (targets[0] && !targets[0]->pool.empty())
    throw InputError("doctor takes one board, such as " + targets[0]->pool[0] + ", and no pool");
  std::signal(SIGPIPE, SIG_IGN);
  const std::string board = targets[0] ? targets[0]->name : "";
  std::ostringstream unseen;
  std::ostream& out = options.json == "-" ? unseen : std::cout;
  report::Terminal terminal(out, false, 0);

  Checkup checkup;
  schedule::Outcome outcome;
  try {
    const TargetAgents agents(
        options, {targets[0]},
        {[&](const std::string& text) { terminal.note(text); }, [] { return false; }});
    inspect(agents.get(), checkup);
    out << report::checks_text(checkup, board) << std::flush;
    outcome = try_kernel(agents.get(), board, terminal);
  } catch (const target::TargetLost& lost) {
    outcome = {{.complete = false, .problem = lost.what(), .target_lost = true}};
  }
  checkup.trial = outcome.result;
  checkup.trial.target.board = board;
  if (checkup.trial.target.kind.empty()) {
    complain(checkup.trial.problem);
  } else {
    terminal.finish(checkup.trial);
  }
  if (options.json == "-") {
    std::cout << report::to_json(checkup);
  } else if (!options.json.empty()) {
    write_report(options.json, report::to_json(checkup));
  }
  return exit_code_of(checkup.trial);
}

}  // namespace sil::cli
