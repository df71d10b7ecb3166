#include "host/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "host/cli/board_commands.h"
#include "host/cli/certs_command.h"
#include "host/cli/compare_command.h"
#include "host/cli/doctor_command.h"
#include "host/cli/mutate_command.h"
#include "host/cli/record_command.h"
#include "host/cli/report_command.h"
#include "host/cli/run_command.h"
#include "host/cli/watch_command.h"

namespace sil::cli {
namespace {

// CLI11 would take -1 for the largest seed, and 010 for 8.
void add_seed(CLI::App& command, std::uint64_t& seed) {
  const auto read = [&seed](const std::string& text) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
    if (error == std::errc() && end == text.data() + text.size()) return;
    throw CLI::ValidationError("--seed", "must be a whole number from 0 to 2^64 - 1, not " + text);
  };
  command.add_option_function<std::string>("--seed", read, "Draws other inputs (default 0)")
      ->type_name("N");
}

void add_json(CLI::App& command, std::string& file) {
  command.add_option("--json", file, "Writes the results as JSON")->type_name("FILE");
}

void add_target(CLI::App& command, Program program, RunOptions& options) {
  if (program == Program::sil) {
    command
        .add_option("--target", options.target,
                    "The GPU, the CPU, or (default) the CPU only where there is no GPU")
        ->check(CLI::IsMember({"auto", "gpu", "cpu"}));
  } else {
    command.add_option("--board", options.boards, "A board of boards.toml, or user@host")
        ->allow_extra_args(false)
        ->type_name("NAME");
  }
}

void add_tests(CLI::App& command, RunOptions& options) {
  command.add_option("paths", options.paths, "Suite files, or folders to search (default .)")
      ->type_name("PATH");
  command
      .add_option("--filter", options.filters, "Runs the tests whose names match; may be repeated")
      ->allow_extra_args(false)
      ->type_name("GLOB");
}

// Which tests run, where, and against what.
void add_selection(CLI::App& command, Program program, RunOptions& options) {
  add_tests(command, options);
  add_target(command, program, options);
  command
      .add_option("--recordings", options.recordings,
                  "Takes what references give from `sil record`'s folder")
      ->type_name("DIR");
}

// The subcommand that was given sets it.
using Action = std::function<int()>;

CLI::App& add_command(CLI::App& parent, const char* name, const char* help, Action& chosen,
                      Action action) {
  return *parent.add_subcommand(name, help)->callback([&chosen, action = std::move(action)] {
    chosen = action;
  });
}

// An option with an optional value would swallow a PATH, so the file is told by its name.
void take_resumed_file(RunOptions& options) {
  const auto named = std::find_if(options.paths.begin(), options.paths.end(),
                                  [](const std::string& path) { return path.ends_with(".json"); });
  if (!options.resume || named == options.paths.end()) return;
  options.resume_from = *named;
  options.paths.erase(named);
}

// All but the JSON, which they can be made from.
void add_reports(CLI::App& command, RunOptions& options) {
  const auto add = [&](const char* name, std::string& file, const char* help) {
    command.add_option(name, file, help)->type_name("FILE");
  };
  add("--junit", options.junit, "Writes the results as JUnit XML");
  add("--html", options.html, "Writes them as a page that needs nothing else");
  add("--markdown", options.markdown, "Writes a summary for a CI job or a pull request");
  add("--trace", options.trace, "Writes each test's timeline, for Perfetto (GPU)");
}

// CLI11's range would let "nan" through, and nothing is ever past that.
void add_baseline(CLI::App& command, RunOptions& options) {
  auto* baseline =
      command
          .add_option("--baseline", options.baseline,
                      "Fails what has become slower than in these results, as --json wrote them")
          ->check([](const std::string& file) { return file.empty() ? "needs a file" : ""; })
          ->type_name("FILE");
  const auto set = [&options](double percent) {
    if (!std::isfinite(percent) || percent < 0)
      throw CLI::ValidationError("--threshold", "must be a percentage of 0 or more, such as 5");
    options.threshold = percent;
  };
  command
      .add_option_function<double>("--threshold", set, "The slowdown that is let pass (default 2)")
      ->type_name("PERCENT")
      ->needs(baseline);
}

// What `run` and `bench` share.
CLI::App& add_running_command(CLI::App& app, const char* name, const char* help, Program program,
                              RunOptions& options, Action& chosen) {
  CLI::App& command = add_command(app, name, help, chosen, [&options, name] {
    options.is_bench = std::string_view(name) == "bench";
    take_resumed_file(options);
    return options.watch ? watch_command(options) : run_command(options);
  });
  add_selection(command, program, options);
  command.add_option("--case", options.case_id, "Runs one case")->type_name("ID");
  add_seed(command, options.seed);
  command.add_flag("--strict", options.strict, "Makes a skipped test an error");
  command.add_flag(
      "--resume", options.resume,
      "Runs only what an earlier run lacks; a PATH that ends in .json names its results");
  add_baseline(command, options);
  add_json(command, options.json);
  add_reports(command, options);
  return command;
}

void add_run_command(CLI::App& app, Program program, RunOptions& options, Action& chosen) {
  CLI::App& command = add_running_command(app, "run", "Runs suites and judges the results", program,
                                          options, chosen);
  auto* sanitize = command.add_flag("--sanitize", options.sanitize,
                                    "Also runs cases under compute-sanitizer's four tools (GPU)");
  auto* coverage = command
                       .add_option("--coverage", options.coverage,
                                   "Writes the coverage of device code as lcov (CPU target)")
                       ->type_name("FILE")
                       ->excludes(sanitize)
                       ->excludes("--resume");
  command.add_flag("--debug", options.debug, "Runs one case under gdb or cuda-gdb")
      ->excludes(sanitize, coverage)
      ->excludes("--resume", "--baseline", "--trace");
  command
      .add_option("--checks", options.checks,
                  "With off, outputs are only compared, which is faster and misses more")
      ->check(CLI::IsMember({"on", "off"}))
      ->excludes(coverage)
      ->excludes("--debug", "--baseline");
  if (program != Program::sil) return;
  command
      .add_flag("--watch", options.watch, "Stays, and reruns the tests that a saved file affects")
      ->excludes(coverage)
      ->excludes("--debug", "--baseline", "--resume");
}

void add_bench_command(CLI::App& app, Program program, RunOptions& options, Action& chosen) {
  CLI::App& command = add_running_command(
      app, "bench", "Runs suites, and then times the tests that pass", program, options, chosen);
  command
      .add_option("--cache", options.cache,
                  "The L2 cache before each call: as the last left it (default), or emptied")
      ->check(CLI::IsMember({"warm", "cold"}));
  command
      .add_option("--timer", options.timer,
                  "What times kernels (default: CUPTI where it is allowed, else events)")
      ->check(CLI::IsMember({"cupti", "events"}));
}

void add_report_command(CLI::App& app, RunOptions& options, Action& chosen) {
  CLI::App& command = add_command(
      app, "report", "Makes reports of stored results; by default the page, beside them", chosen,
      [&] { return report_command(options); });
  command.footer("Exit code: 0 they were written, whatever the verdicts; 2 a mistake.");
  command.add_option("results", options.paths, "What --json wrote")
      ->required()
      ->expected(1)
      ->allow_extra_args(false)
      ->type_name("FILE");
  add_reports(command, options);
}

void add_record_command(CLI::App& app, RunOptions& options, Action& chosen) {
  CLI::App& command =
      add_command(app, "record", "Saves what references give, for runs without Python or Octave",
                  chosen, [&] { return record_command(options); });
  command.footer("Exit code: 0 all were recorded, 2 a mistake or a reference failed.");
  add_tests(command, options);
  add_seed(command, options.seed);
  command
      .add_option("--recordings,-o,--out", options.recordings,
                  "The folder to write (default recordings)")
      ->type_name("DIR");
}

void add_mutate_command(CLI::App& app, RunOptions& options, Action& chosen) {
  CLI::App& command =
      add_command(app, "mutate", "Plants faults in device code, and lists those that pass", chosen,
                  [&] { return mutate_command(options); });
  command.footer("Exit code: 0 none survived, 1 some did, 2 a mistake or no mutants, 3 no target.");
  add_selection(command, Program::sil, options);
  add_seed(command, options.seed);
  add_json(command, options.json);
}

void add_doctor_command(CLI::App& app, Program program, RunOptions& options, Action& chosen) {
  CLI::App& command = add_command(app, "doctor", "Says what is installed, and runs a small kernel",
                                  chosen, [&] { return doctor_command(options); });
  command.footer("Exit code: that of running the kernel. A missing library does not change it.");
  add_target(command, program, options);
  command
      .add_option_function<std::string>(
          "--json", [&](const std::string& file) { options.json = file.empty() ? "-" : file; },
          "Writes it as JSON; without a file, in place of the text")
      ->expected(0, 1)
      ->type_name("[FILE]");
}

void add_compare_command(CLI::App& app, RunOptions& options, Action& chosen) {
  CLI::App& command =
      add_command(app, "compare", "Shows where runs differ in verdict, error and time", chosen,
                  [&] { return compare_command(options.paths); });
  command.footer(
      "Exit code: 0 the verdicts agree, 1 some differ, 2 a mistake or an incomplete run.");
  command
      .add_option("results", options.paths,
                  "What --json wrote; the first run is held against each other")
      ->required()
      ->type_name("FILE");
}

void add_board_commands(CLI::App& app, NewBoard& entry, Action& chosen) {
  CLI::App& board = *app.add_subcommand("board", "Edits boards.toml")->require_subcommand(1);
  CLI::App& add =
      add_command(board, "add", "Adds a board", chosen, [&] { return add_board_command(entry); });
  add.add_option("name", entry.board.name, "What --board will call it")->required();
  add.add_option("destination,--ssh", entry.board.ssh, "user@host, or a host of ~/.ssh/config");
  add.add_option("--ssh-option", entry.board.ssh_options, "An argument for ssh; may be repeated")
      ->allow_extra_args(false);
  add.add_option("--address", entry.board.address, "Of a standing agent: HOST:PORT or unix:PATH");
  add.add_option("--tls", entry.tls, "A client's folder that `pil certs` made")
      ->type_name("FOLDER");
  add.add_option("--target", entry.target, "The CPU target, in place of its GPU")
      ->check(CLI::IsMember({"gpu", "cpu"}));
  add_command(board, "list", "Lists them", chosen, list_boards_command);
  add_command(board, "remove", "Removes one", chosen,
              [&] { return remove_board_command(entry.board.name); })
      .add_option("name", entry.board.name)
      ->required();
}

void add_certs_command(CLI::App& app, CertificateOrder& order, Action& chosen) {
  CLI::App& command =
      add_command(app, "certs", "Makes certificates for standing agents and their clients", chosen,
                  [&] { return certs_command(order); });
  command.add_option("folder", order.folder, "Where they go; what it holds is kept")->required();
  command.add_option("hosts", order.hosts,
                     "Each agent's name or address, or several joined by commas");
  command
      .add_option("--client", order.clients, "A client's name; may be repeated (default client)")
      ->allow_extra_args(false)
      ->type_name("NAME");
}

}  // namespace

int run_program(Program program, int count, char** arguments) {
  const std::string name = program == Program::sil ? "sil" : "pil";
  try {
    CLI::App app(program == Program::sil ? "Tests CUDA code on this machine."
                                         : "Tests CUDA code on a board.",
                 name);
    app.set_version_flag("--version", name + " " SIL_RELEASE);
    app.require_subcommand(1);
    app.footer(
        "Exit code: 0 all passed, 1 a test failed, 2 a mistake or no test ran, 3 no target.");
    RunOptions options{.program = count > 0 ? arguments[0] : name,
                       .needs_board = program == Program::pil};
    NewBoard new_board;
    CertificateOrder order;
    Action chosen;
    add_run_command(app, program, options, chosen);
    add_bench_command(app, program, options, chosen);
    add_report_command(app, options, chosen);
    add_doctor_command(app, program, options, chosen);
    add_compare_command(app, options, chosen);
    if (program == Program::sil) {
      add_record_command(app, options, chosen);
      add_mutate_command(app, options, chosen);
    } else {
      add_board_commands(app, new_board, chosen);
      add_certs_command(app, order, chosen);
    }
    try {
      app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : kExitMistake;
    }
    return chosen();
  } catch (const std::exception& error) {
    complain(name + ": " + error.what());
    return kExitMistake;
  }
}

}  // namespace sil::cli
