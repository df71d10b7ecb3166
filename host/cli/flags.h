#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "host/cli/command_line.h"
#include "host/cli/run_options.h"

// The options that commands share.
namespace sil::cli {

// The subcommand that was given sets `chosen`.
using Action = std::function<int()>;
CLI::App& add_command(CLI::App& parent, const char* name, const char* help, Action& chosen,
                      Action action);

// Ends its help. Each example follows the program's name.
void add_examples(CLI::App& command, const std::vector<std::string>& examples,
                  const std::string& exit_codes = "");

// Without it, `--json --strict` would write a file of that name, and `--json "$UNSET"` none.
std::string check_names_a_path(const std::string& text);

void add_seed(CLI::App& command, std::uint64_t& seed);
void add_json(CLI::App& command, std::string& file);
void add_target(CLI::App& command, Program program, RunOptions& options);
// --include and --define.
void add_additions(CLI::App& command, RunOptions& options);
void add_tests(CLI::App& command, RunOptions& options);
// Which tests run, where, and against what.
void add_selection(CLI::App& command, Program program, RunOptions& options);
void add_shard(CLI::App& command, RunOptions& options);
// All but the JSON, which they can be made from.
void add_reports(CLI::App& command, RunOptions& options);
void add_baseline(CLI::App& command, RunOptions& options);

void add_run_command(CLI::App& app, Program program, RunOptions& options, Action& chosen);
// The words after `--` are not parsed, and must be in `given` already.
void add_exec_command(CLI::App& app, Program program, RunOptions& options, session::Program& given,
                      Action& chosen);
void add_bench_command(CLI::App& app, Program program, RunOptions& options, Action& chosen);

}  // namespace sil::cli
