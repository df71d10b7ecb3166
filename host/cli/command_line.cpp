#include "host/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <iostream>

#include "host/cli/mutate_command.h"
#include "host/cli/run_command.h"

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

// Which tests run, and where.
void add_selection(CLI::App& command, Program program, RunOptions& options) {
  command.add_option("paths", options.paths, "Suite files, or folders to search (default .)")
      ->type_name("PATH");
  if (program == Program::sil) {
    command
        .add_option("--target", options.target,
                    "The GPU, the CPU, or (default) the CPU only where there is no GPU")
        ->check(CLI::IsMember({"auto", "gpu", "cpu"}));
  } else {
    command.add_option("--board", options.board, "A board of boards.toml")
        ->required()
        ->type_name("NAME");
  }
  command
      .add_option("--filter", options.filters, "Runs the tests whose names match; may be repeated")
      ->allow_extra_args(false)
      ->type_name("GLOB");
}

void add_run_options(CLI::App& command, Program program, RunOptions& options) {
  add_selection(command, program, options);
  command.add_option("--case", options.case_id, "Runs one case")->type_name("ID");
  add_seed(command, options.seed);
  command.add_flag("--strict", options.strict, "Makes a skipped test an error");
  auto* sanitize = command.add_flag("--sanitize", options.sanitize,
                                    "Also runs cases under compute-sanitizer's four tools (GPU)");
  auto* coverage = command
                       .add_option("--coverage", options.coverage,
                                   "Writes the coverage of device code as lcov (CPU target)")
                       ->type_name("FILE")
                       ->excludes(sanitize);
  command.add_flag("--debug", options.debug, "Runs one case under gdb or cuda-gdb")
      ->excludes(sanitize, coverage);
  add_json(command, options.json);
  command.add_option("--junit", options.junit, "Writes them as JUnit XML")->type_name("FILE");
}

void add_mutate_command(CLI::App& app, RunOptions& options) {
  CLI::App& command =
      *app.add_subcommand("mutate", "Plants faults in device code, and lists those that pass");
  command.footer("Exit code: 0 none survived, 1 some did, 2 a mistake or no mutants, 3 no target.");
  add_selection(command, Program::sil, options);
  add_seed(command, options.seed);
  add_json(command, options.json);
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
    RunOptions options{.program = count > 0 ? arguments[0] : name};
    add_run_options(*app.add_subcommand("run", "Runs suites and judges the results"), program,
                    options);
    if (program == Program::sil) add_mutate_command(app, options);
    try {
      app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : kExitMistake;
    }
    if (program == Program::sil && app.got_subcommand("mutate")) return mutate_command(options);
    return run_command(options);
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return kExitMistake;
  }
}

}  // namespace sil::cli
