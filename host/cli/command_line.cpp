#include "host/cli/command_line.h"

#include <iostream>

#include "common/base/bug.h"
#include "common/os/files.h"
#include "host/cli/board_commands.h"
#include "host/cli/certs_command.h"
#include "host/cli/compare_command.h"
#include "host/cli/completion.h"
#include "host/cli/doctor_command.h"
#include "host/cli/flags.h"
#include "host/cli/gen_command.h"
#include "host/cli/init_command.h"
#include "host/cli/list_command.h"
#include "host/cli/merge_command.h"
#include "host/cli/mistyped_command.h"
#include "host/cli/mutate_command.h"
#include "host/cli/record_command.h"
#include "host/cli/report_command.h"

namespace sil::cli {
namespace {

constexpr const char* kDoneOrMistake = "0 done, 2 a mistake.";

void add_report_command(CLI::App& app, RunOptions& options, Action& chosen) {
  CLI::App& command = add_command(
      app, "report", "Makes reports of stored results; by default the page, beside them", chosen,
      [&] { return report_command(options); });
  add_examples(command, {"report results.json", "report results.json --markdown summary.md"},
               "0 they were written, whatever the verdicts; 2 a mistake.");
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
  add_examples(command, {"record -o recordings", "run --recordings recordings"},
               "0 all were recorded, 2 a mistake or a reference failed.");
  add_tests(command, options);
  add_seed(command, options.seed);
  command
      .add_option("--recordings,-o,--out", options.recordings,
                  "The folder to write (default recordings)")
      ->check(check_names_a_path)
      ->type_name("DIR");
}

void add_mutate_command(CLI::App& app, RunOptions& options, Action& chosen) {
  CLI::App& command =
      add_command(app, "mutate", "Plants faults in device code, and lists those that pass", chosen,
                  [&] { return mutate_command(options); });
  add_examples(command, {"mutate --filter saxpy"},
               "0 none survived, 1 some did, 2 a mistake or no mutants, 3 no target.");
  add_selection(command, Program::sil, options);
  add_seed(command, options.seed);
  add_json(command, options.json);
}

void add_doctor_command(CLI::App& app, Program program, RunOptions& options,
                        std::string& bug_report, Action& chosen) {
  CLI::App& command =
      add_command(app, "doctor", "Says what is installed, runs a small kernel and tries each check",
                  chosen, [&] { return doctor_command(options, bug_report); });
  const std::string example = program == Program::sil ? "doctor" : "doctor --board jetson";
  add_examples(command, {example, example + " --bug-report doctor.json"},
               "that of running the kernel. A missing library or check does not change it.");
  command
      .add_option("--bug-report", bug_report,
                  "Writes it all to a file, without the names of users and machines")
      ->check(check_names_a_path)
      ->type_name("FILE");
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
  add_examples(command, {"compare desktop.json jetson.json"},
               "0 the verdicts agree, 1 some differ, 2 a mistake or an incomplete run.");
  command
      .add_option("results", options.paths,
                  "What --json wrote; the first run is held against each other")
      ->required()
      ->type_name("FILE");
}

void add_init_command(CLI::App& app, RunOptions& options, std::string& folder, Action& chosen) {
  CLI::App& command =
      add_command(app, "init", "Writes a first suite for a source's kernels and entries", chosen,
                  [&] { return init_command(options, folder); });
  add_examples(
      command,
      {"init kernel.cu", "init src/filter.cu -I include --out tests", "init codegen/lib/colsum"},
      "0 it was written, 2 a mistake.");
  command
      .add_option("sources", options.paths, "Source files, or a folder such as GPU Coder's output")
      ->required()
      ->type_name("PATH");
  command.add_option("--out,-o", folder, "The folder to write to (default .)")
      ->check(check_names_a_path)
      ->type_name("DIR");
  add_additions(command, options);
}

void add_gen_command(CLI::App& app, GenOptions& options, Action& chosen) {
  CLI::App& command =
      add_command(app, "gen", "Writes CUDA for a MATLAB function, for use elsewhere", chosen,
                  [&] { return gen_command(options); });
  add_examples(command,
               {R"(gen blur.m --args "in float x[h][w]" "out float y[h][w]" --explain)",
                R"(gen gain.m --args "in double x[n], double cfg.gain, out double y[n]" --shared)"},
               "0 it was written, 2 a mistake, a refusal or a library that does not build.");
  command
      .add_option("sources", options.sources,
                  "The .m file, then any .m, .cu and headers that it calls")
      ->required()
      ->type_name("FILE");
  command
      .add_option("--args", options.arguments,
                  "Its inputs and outputs, as a suite declares them; `cfg.gain` is a field")
      ->required()
      ->delimiter(',')
      ->type_name("DECLARATION");
  command.add_option("--out,-o", options.folder, "The folder to write to (default codegen/NAME)")
      ->check(check_names_a_path)
      ->type_name("DIR");
  command.add_option("--name", options.name,
                     "Of the files and C functions (default the function's)");
  command.add_flag("--explain", options.explains,
                   "Says which loops became kernels, and why others did not");
  command.add_flag("--static", options.wants_static, "Also builds a static library");
  command.add_flag("--shared", options.wants_shared, "Also builds a shared library");
  command.add_flag("--mex", options.wants_mex,
                   "Also writes a MEX gateway, and builds the static library");
  command.add_option("--arch", options.architecture,
                     "The GPU that libraries are for, such as sm_87 (default nvcc's)");
  command
      .add_option("--target", options.target,
                  "With cpu, libraries need no CUDA and run on one thread")
      ->check(CLI::IsMember({"gpu", "cpu"}));
}

void add_list_command(CLI::App& app, RunOptions& options, Listing& listing, Action& chosen) {
  CLI::App& command = add_command(app, "list", "Shows tests and their cases, and runs nothing",
                                  chosen, [&] { return list_command(options, listing); });
  add_examples(command, {"list --filter saxpy", "list kernels/ --no-cases --json"}, kDoneOrMistake);
  add_tests(command, options);
  add_seed(command, options.seed);
  add_shard(command, options);
  add_baseline(command, options);
  command.add_flag_callback(
      "--no-cases", [&] { listing.with_cases = false; }, "Shows only the tests");
  command.add_flag("--json", listing.as_json, "Prints JSON");
}

void add_merge_command(CLI::App& app, RunOptions& options, Action& chosen) {
  CLI::App& command = add_command(app, "merge", "Joins the results of all shards of a run", chosen,
                                  [&] { return merge_command(options); });
  add_examples(command, {"merge shard-*.json --json results.json --html report.html"},
               "that of the whole run; 2 if a shard is missing, doubled or of another run.");
  command.add_option("shards", options.paths, "What --json wrote for each")
      ->required()
      ->type_name("FILE");
  command.add_option("--json,-o", options.json, "Writes the results as JSON")
      ->check(check_names_a_path)
      ->type_name("FILE");
  add_reports(command, options);
}

int print_shipped(const std::string& file) {
  std::cout << os::read_file(os::installation_root() / "share/silpil" / file);
  return kExitPassed;
}

void add_schema_command(CLI::App& app, Action& chosen) {
  CLI::App& command = add_command(app, "schema", "Prints the JSON Schema of sil.toml, for editors",
                                  chosen, [] { return print_shipped("schema/sil.schema.json"); });
  add_examples(command, {"schema > sil.schema.json"}, kDoneOrMistake);
}

void add_completion_command(CLI::App& app, std::string& shell, Action& chosen) {
  CLI::App& command =
      add_command(app, "completion", "Prints a script that completes sil and pil in a shell",
                  chosen, [&] { return print_shipped("completion/sil." + shell); });
  add_examples(command, {"completion bash >> ~/.bashrc"}, kDoneOrMistake);
  command.add_option("shell", shell)->required()->check(CLI::IsMember({"bash", "zsh", "fish"}));
}

void add_board_commands(CLI::App& app, NewBoard& entry, Action& chosen) {
  CLI::App& board = *app.add_subcommand("board", "Edits boards.toml")->require_subcommand(1);
  add_examples(board,
               {"board add orin-1 nvidia@orin-1.local", "board add orins --pool orin-1,orin-2",
                "board list", "board remove orin-1"},
               kDoneOrMistake);
  CLI::App& add =
      add_command(board, "add", "Adds a board", chosen, [&] { return add_board_command(entry); });
  add.add_option("name", entry.board.name, "What --board will call it")->required();
  add.add_option("destination,--ssh", entry.board.ssh, "user@host, or a host of ~/.ssh/config");
  add.add_option("--ssh-option", entry.board.ssh_options, "An argument for ssh; may be repeated")
      ->allow_extra_args(false);
  add.add_option("--address", entry.board.address, "Of a standing agent: HOST:PORT or unix:PATH");
  add.add_option("--pool", entry.board.pool, "Like boards that share a run under this name")
      ->delimiter(',')
      ->type_name("NAME");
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
  add_examples(command, {"certs certs/ orin-1.lab orin-2.lab --client ci"}, kDoneOrMistake);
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
    if (program == Program::sil) {
      add_examples(app, {"init kernel.cu", "run", "run --help"});
    } else {
      add_examples(app, {"board add jetson nvidia@orin.local", "run --board jetson", "run --help"});
    }
    RunOptions options;
    options.program = count > 0 ? arguments[0] : name;
    options.needs_board = program == Program::pil;
    NewBoard new_board;
    CertificateOrder order;
    std::string suite_folder = ".";
    Listing listing;
    std::string shell;
    std::string bug_report;
    Action chosen;
    GenOptions generation;
    session::Program whole_program;
    if (program == Program::sil) add_init_command(app, options, suite_folder, chosen);
    add_run_command(app, program, options, chosen);
    add_bench_command(app, program, options, chosen);
    add_exec_command(app, program, options, whole_program, chosen);
    add_list_command(app, options, listing, chosen);
    add_merge_command(app, options, chosen);
    add_report_command(app, options, chosen);
    add_doctor_command(app, program, options, bug_report, chosen);
    add_compare_command(app, options, chosen);
    if (program == Program::sil) {
      add_gen_command(app, generation, chosen);
      add_record_command(app, options, chosen);
      add_mutate_command(app, options, chosen);
      add_schema_command(app, chosen);
    } else {
      add_board_commands(app, new_board, chosen);
      add_certs_command(app, order, chosen);
    }
    add_completion_command(app, shell, chosen);
    if (count > 2 && arguments[1] == kCompleting)
      return complete(app, {arguments + 2, arguments + count});
    options.typed.assign(arguments + 1, arguments + std::max(count, 1));
    if (const auto dashes = std::ranges::find(options.typed, "--");
        dashes != options.typed.end() && options.typed[0] == "exec") {
      whole_program.arguments.assign(dashes + 1, options.typed.end());
      count -= static_cast<int>(options.typed.end() - dashes);
    }
    try {
      app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
      if (app.exit(error) == 0) return kExitPassed;
      withdraw_reports_named_in(app, {arguments + 1, arguments + std::max(count, 1)}, error.what());
      return kExitMistake;
    }
    return chosen();
  } catch (const std::exception& error) {
    complain(name + ": " + message_of(error));
    return exit_code_for(message_of(error), kExitMistake);
  }
}

}  // namespace sil::cli
