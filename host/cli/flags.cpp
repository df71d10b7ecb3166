#include "host/cli/flags.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/base/verbose.h"
#include "host/cli/run_command.h"
#include "host/cli/watch_command.h"
#include "host/support/input_error.h"

namespace sil::cli {
namespace {

// CLI11 would take -1 for the largest number, and 010 for 8.
bool read_whole(const std::string& text, std::unsigned_integral auto& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

// An option with an optional value would swallow a PATH, so the file is told by its name.
void take_resumed_file(RunOptions& options) {
  const auto named = std::find_if(options.paths.begin(), options.paths.end(),
                                  [](const std::string& path) { return path.ends_with(".json"); });
  if (!options.resume || named == options.paths.end()) return;
  options.resume_from = *named;
  options.paths.erase(named);
}

// As when an empty shell variable leaves `--filter --json results.json`.
std::string check_is_no_option(const std::string& text) {
  return text.starts_with("--") ? "needs a value, not the option " + text : "";
}

// It takes one value each time.
CLI::Option* add_repeatable(CLI::App& command, const char* name, std::vector<std::string>& values,
                            const char* help, const char* type) {
  return command.add_option(name, values, help)->allow_extra_args(false)->type_name(type);
}

void add_spreading(CLI::App& command, RunOptions& options) {
  command
      .add_option("--gpus", options.gpus,
                  "Shares the tests among all GPUs, or those with these numbers: 0,2")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("all|LIST");
  auto* slurm = command
                    .add_option("--slurm", options.slurm,
                                "Runs the tests as an array of N jobs, and merges the results")
                    ->check(CLI::Range(1, 1000).description(""))
                    ->type_name("N")
                    ->excludes("--shard", "--resume");
  add_repeatable(command, "--slurm-option", options.slurm_options,
                 "An argument for sbatch; may be repeated", "ARG")
      ->needs(slurm);
}

// An option that takes one of these values, by its name.
template <class Enum>
CLI::Option* add_choice(CLI::App& command, const char* name, auto& chosen,
                        const std::vector<Enum>& values, const char* help) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const Enum value : values) names.emplace_back(name_of(value));
  const auto choose = [&chosen, values](const std::string& text) {
    chosen = *std::ranges::find(values, text, [](Enum value) { return name_of(value); });
  };
  return command.add_option_function<std::string>(name, choose, help)->check(CLI::IsMember(names));
}

void add_like(CLI::App& command, RunOptions& options) {
  command
      .add_option("--like", options.like,
                  "Gives the CPU target a Jetson's limits: nano, tx2, xavier, orin or thor")
      ->type_name("JETSON");
}

// Returns --coverage.
CLI::Option* add_tools(CLI::App& command, RunOptions& options) {
  auto* sanitize = command.add_flag_callback(
      "--sanitize", [&] { options.tool = session::Tool::sanitizers; },
      "Also runs cases under compute-sanitizer's four tools (GPU)");
  auto* coverage = command
                       .add_option("--coverage", options.coverage,
                                   "Writes the coverage of device code as lcov (CPU target)")
                       ->check(check_names_a_path)
                       ->type_name("FILE")
                       ->excludes(sanitize);
  command
      .add_flag_callback(
          "--debug", [&] { options.tool = session::Tool::debugger; },
          "Runs one case under gdb or cuda-gdb")
      ->excludes(sanitize, coverage);
  command
      .add_option_function<std::string>(
          "--checks", [&](const std::string& text) { options.is_checked = text == "on"; },
          "With off, outputs are only compared, which is faster and misses more")
      ->check(CLI::IsMember({"on", "off"}))
      ->excludes(coverage)
      ->excludes("--debug");
  return coverage;
}

// What the reports that were asked for need of the run.
void follow_reports(RunOptions& options) {
  using Timeline = session::Timing::Timeline;
  if (!options.coverage.empty()) options.tool = session::Tool::coverage;
  if (!options.html.empty()) options.timing.timeline = Timeline::if_possible;
  if (!options.trace.empty()) options.timing.timeline = Timeline::required;
}

void follow_call(RunOptions& options) {
  if (options.watch || options.slurm > 0 || !options.paths.empty())
    throw InputError("a call from GoogleTest takes no path, --watch or --slurm");
  options.arrays = RunOptions::Arrays::returned;
}

// What `run` and `bench` share.
CLI::App& add_running_command(CLI::App& app, const char* name, const char* help, Program program,
                              RunOptions& options, Action& chosen) {
  CLI::App& command = add_command(app, name, help, chosen, [&options, name] {
    options.timing.samples = std::string_view(name) == "bench";
    follow_reports(options);
    if (!options.call.empty()) follow_call(options);
    take_resumed_file(options);
    return options.watch ? watch_command(options) : run_command(options);
  });
  add_selection(command, program, options);
  command.add_option("--case", options.case_id, "Runs one case")
      ->check(check_is_no_option)
      ->type_name("ID");
  add_seed(command, options.seed);
  if (program == Program::sil) add_like(command, options);
  command.add_flag("--strict", options.strict, "Makes a skipped test an error");
  command.add_flag(
      "--resume", options.resume,
      "Runs only what an earlier run lacks; a PATH that ends in .json names its results");
  command.add_flag_callback(
      "--save-arrays", [&] { options.arrays = RunOptions::Arrays::saved; },
      "Saves the arrays of each test's last case, if none fails");
  add_shard(command, options);
  if (program == Program::sil) add_spreading(command, options);
  add_baseline(command, options);
  add_json(command, options.json);
  add_reports(command, options);
  return command;
}

}  // namespace

void add_examples(CLI::App& command, const std::vector<std::string>& examples,
                  const std::string& exit_codes) {
  const CLI::App* program = &command;
  while (program->get_parent() != nullptr) program = program->get_parent();
  std::string text = "Examples:\n";
  for (const std::string& example : examples)
    text += "  " + program->get_name() + " " + example + "\n";
  command.footer(text + "\nExit code: " +
                 (exit_codes.empty()
                      ? "0 all passed, 1 a test failed, 2 a mistake or no test ran, 3 no target."
                      : exit_codes));
}

std::string check_names_a_path(const std::string& text) {
  if (text.empty()) return "needs a path";
  return text.starts_with('-') ? "needs a path, not " + text + "; ./" + text + " would be one" : "";
}

void add_seed(CLI::App& command, std::uint64_t& seed) {
  const auto read = [&seed](const std::string& text) {
    if (read_whole(text, seed)) return;
    throw CLI::ValidationError("--seed", "must be a whole number from 0 to 2^64 - 1, not " + text);
  };
  command.add_option_function<std::string>("--seed", read, "Draws other inputs (default 0)")
      ->type_name("N");
}

void add_json(CLI::App& command, std::string& file) {
  command.add_option("--json", file, "Writes the results as JSON")
      ->check(check_names_a_path)
      ->type_name("FILE");
}

void add_target(CLI::App& command, Program program, RunOptions& options) {
  if (program == Program::sil) {
    using enum session::Device;
    add_choice(command, "--target", options.device, std::vector{automatic, gpu, cpu},
               "The GPU, the CPU, or (default) the CPU only where there is no GPU");
  } else {
    add_repeatable(command, "--board", options.boards, "A board of boards.toml, or user@host",
                   "NAME");
  }
}

void add_additions(CLI::App& command, RunOptions& options) {
  add_repeatable(command, "--include,-I", options.include, "A folder of headers, for every test",
                 "DIR");
  add_repeatable(command, "--define,-D", options.defines,
                 "A macro, for every test that lacks its own", "NAME[=VALUE]");
  command
      .add_option("--compile-commands,-p", options.compile_commands,
                  "A compile_commands.json or its folder, for every test that names none")
      ->check(check_names_a_path)
      ->type_name("PATH");
}

void add_shard(CLI::App& command, RunOptions& options) {
  const auto read = [&options](const std::string& text) {
    Shard shard;
    const std::size_t slash = std::min(text.find('/'), text.size());
    const bool is_read = slash < text.size() && read_whole(text.substr(0, slash), shard.index) &&
                         read_whole(text.substr(slash + 1), shard.count);
    if (!is_read || shard.index < 1 || shard.index > shard.count)
      throw CLI::ValidationError("--shard", "must be I/N, with I from 1 to N, not " + text);
    options.shard = shard;
  };
  command
      .add_option_function<std::string>(
          "--shard", read, "Takes one of N parts of the tests, balanced by the times in --baseline")
      ->type_name("I/N");
}

void add_tests(CLI::App& command, RunOptions& options) {
  command.add_option("paths", options.paths, "Suite files, or folders to search (default .)")
      ->type_name("PATH");
  command
      .add_option("--filter", options.filters, "Runs the tests whose names match; may be repeated")
      ->check(check_is_no_option)
      ->allow_extra_args(false)
      ->type_name("GLOB");
  add_additions(command, options);
}

void add_selection(CLI::App& command, Program program, RunOptions& options) {
  add_tests(command, options);
  add_target(command, program, options);
  command
      .add_option("--recordings", options.recordings,
                  "Takes what references give from `sil record`'s folder")
      ->check(check_names_a_path)
      ->type_name("DIR");
}

CLI::App& add_command(CLI::App& parent, const char* name, const char* help, Action& chosen,
                      Action action) {
  CLI::App& command = *parent.add_subcommand(name, help);
  command.add_flag_callback(
      "--verbose", [] { verbose::turn_on("host"); },
      "Shows the commands that are run and where the time goes, on standard error");
  return *command.callback([&chosen, action = std::move(action)] { chosen = action; });
}

void add_reports(CLI::App& command, RunOptions& options) {
  const auto add = [&](const char* name, std::string& file, const char* help) {
    command.add_option(name, file, help)->check(check_names_a_path)->type_name("FILE");
  };
  add("--junit", options.junit, "Writes the results as JUnit XML");
  add("--html", options.html, "Writes them as a page that needs nothing else");
  add("--markdown", options.markdown, "Writes a summary for a CI job or a pull request");
  add("--trace", options.trace, "Writes each test's timeline, for Perfetto (GPU)");
  add("--gitlab", options.gitlab, "Writes failures as GitLab's Code Quality report");
  command.add_flag("--github", options.github, "Prints failures as annotations for GitHub Actions");
}

// CLI11's range would let "nan" through, and nothing is ever past that.
void add_baseline(CLI::App& command, RunOptions& options) {
  auto* baseline =
      command
          .add_option("--baseline", options.timing.baseline,
                      "Fails what has become slower than in these results, as --json wrote them")
          ->check(check_names_a_path)
          ->type_name("FILE");
  const auto set = [&options](double percent) {
    if (!std::isfinite(percent) || percent < 0)
      throw CLI::ValidationError("--threshold", "must be a percentage of 0 or more, such as 5");
    options.timing.threshold_percent = percent;
  };
  command
      .add_option_function<double>("--threshold", set, "The slowdown that is let pass (default 2)")
      ->type_name("PERCENT")
      ->needs(baseline);
}

void add_run_command(CLI::App& app, Program program, RunOptions& options, Action& chosen) {
  CLI::App& command = add_running_command(app, "run", "Runs suites and judges the results", program,
                                          options, chosen);
  auto* coverage = add_tools(command, options)->excludes("--resume");
  command.get_option("--debug")->excludes("--resume", "--baseline", "--trace");
  command.get_option("--checks")->excludes("--baseline");
  command.get_option("--shard")->excludes("--debug");
  // It is for the GoogleTest library, and an empty group keeps it out of the help.
  command.add_option("--call", options.call)->group("");
  if (program != Program::sil) {
    return add_examples(command, {"run --board nvidia@orin.local kernels/",
                                  "run --board orin --board nano --junit results.xml"});
  }
  add_examples(command, {"run", "run kernels/ --filter 'saxpy*' --html report.html",
                         "run --target cpu --coverage device.info", "run --watch",
                         "run --shard 2/4 --json shard-2.json",
                         "run --slurm 8 --slurm-option=--partition=gpu"});
  command.get_option("--slurm")->excludes(coverage)->excludes("--debug");
  command.get_option("--gpus")->excludes(coverage);
  command
      .add_flag("--watch", options.watch, "Stays, and reruns the tests that a saved file affects")
      ->excludes(coverage)
      ->excludes("--debug", "--baseline", "--resume", "--shard", "--slurm", "--gpus");
}

void add_exec_command(CLI::App& app, Program program, RunOptions& options, session::Program& given,
                      Action& chosen) {
  CLI::App& command = add_command(
      app, "exec", "Builds a program that has a main(), and runs it under the checks", chosen, [&] {
        follow_reports(options);
        options.whole_program = given;
        options.arrays = RunOptions::Arrays::dropped;
        return run_command(options);
      });
  command.add_option("sources", given.sources, "Its source files, and after -- its arguments")
      ->required()
      ->type_name("SOURCE");
  add_additions(command, options);
  add_repeatable(command, "--library,-l", given.libraries, "A library to link, such as cublas",
                 "NAME");
  add_repeatable(command, "--flag", given.flags, "A flag for nvcc, as in --flag=-std=c++20",
                 "FLAG");
  command.add_option("--timeout", given.timeout, "For each of its runs (default 10min)")
      ->type_name("TIME");
  add_target(command, program, options);
  if (program == Program::sil) add_like(command, options);
  add_tools(command, options);
  add_json(command, options.json);
  add_reports(command, options);
  const std::string exec = program == Program::sil ? "exec " : "exec --board jetson ";
  add_examples(command,
               {exec + "-I include main.cu kernels.cu -- 1024",
                exec + "tests.cu -l gtest_main -l gtest -- --gtest_filter='Blur.*'"},
               "0 it passed, 1 a finding or a status other than 0, 2 a mistake or it did not run, "
               "3 no target.");
}

void add_bench_command(CLI::App& app, Program program, RunOptions& options, Action& chosen) {
  CLI::App& command = add_running_command(
      app, "bench", "Runs suites, and then times the tests that pass", program, options, chosen);
  using Cache = session::Timing::Cache;
  using Timer = session::Timing::Timer;
  add_choice(command, "--cache", options.timing.cache, std::vector{Cache::warm, Cache::cold},
             "The L2 cache before each call: as the last left it (default), or emptied");
  add_choice(command, "--timer", options.timing.timer, std::vector{Timer::cupti, Timer::events},
             "What times kernels (default: CUPTI where it is allowed, else events)");
  const std::string bench = program == Program::sil ? "bench " : "bench --board jetson ";
  add_examples(command,
               {bench + "--json baseline.json", bench + "--baseline baseline.json --threshold 5"});
}

}  // namespace sil::cli
