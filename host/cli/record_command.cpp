#include "host/cli/record_command.h"

#include <fmt/format.h>

#include <iostream>

#include "host/cli/command.h"
#include "host/cli/interrupts.h"
#include "host/report/text.h"
#include "host/session/record.h"
#include "host/target/errors.h"

namespace sil::cli {

int record_command(const RunOptions& options) {
  const std::string folder = options.recordings.empty() ? "recordings" : options.recordings;
  RunOptions live = options;
  live.recordings.clear();
  const auto tests = session::tests_at(options.paths, live);

  hold_interrupts();
  session::Session session({.device = session::Device::cpu});
  std::stop_source stopping;
  const Interrupts interrupts([&] { stopping.request_stop(); });
  std::size_t made = 0;
  std::size_t failed = 0;
  const auto tell = [&](const plan::PlannedTest& planned, const session::Recorded& recorded) {
    const std::string name = report::printable(planned.test.name);
    if (recorded.error) {
      ++failed;
      complain(fmt::format("{}: {}: {}", planned.test.name, name_of(recorded.error->kind),
                           recorded.error->message));
    } else if (!recorded.file.empty()) {
      ++made;
      std::cout << fmt::format("{}: {} in {}\n", name,
                               report::counted(planned.cases.size(), "case"),
                               report::printable(recorded.file.string()));
    }
    for (const std::string& key : recorded.left_out) {
      std::cout << fmt::format(
          "{}: its {} depends on what the target gives, so runs will still call it\n", name, key);
    }
    std::cout.flush();
  };
  try {
    const auto note = [](const std::string& text) {
      std::cout << report::printable(text) << '\n' << std::flush;
    };
    session::record(session, tests, folder, options.seed, tell, note, stopping.get_token());
  } catch (const target::TargetLost& lost) {
    if (interrupts.signal() != 0) return 128 + interrupts.signal();
    complain(lost.what());
    return exit_code_for(lost.what(), kExitNoTarget);
  }
  std::cout << fmt::format("Recorded {} of {}.\n", made, report::counted(tests.size(), "test"));
  return failed > 0 ? kExitMistake : kExitPassed;
}

}  // namespace sil::cli
