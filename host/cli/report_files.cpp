#include "host/cli/report_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "common/base/bug.h"
#include "common/base/digest.h"
#include "common/base/verbose.h"
#include "common/os/files.h"
#include "host/cli/command.h"
#include "host/cli/write_report.h"
#include "host/report/annotations.h"
#include "host/report/html.h"
#include "host/report/json.h"
#include "host/report/json_reader.h"
#include "host/report/junit.h"
#include "host/report/lcov.h"
#include "host/report/markdown.h"
#include "host/report/trace.h"
#include "host/session/resuming.h"
#include "host/support/input_error.h"

namespace sil::cli {
namespace {
namespace fs = std::filesystem;

// Writing then takes at most a twentieth of the run.
constexpr int kPausePerWriting = 19;

// Runs on other boards, and other shards, may go on in the same folder.
fs::path journal_of(const RunOptions& options) {
  std::vector<std::string> boards = options.boards;
  std::sort(boards.begin(), boards.end());
  const std::string digest = digest_of(fmt::format("{}", fmt::join(boards, "\n")));
  return fmt::format(
      ".sil/unfinished{}{}.json", boards.empty() ? "" : "-" + digest.substr(0, 6),
      options.shard ? fmt::format("-{}-of-{}", options.shard->index, options.shard->count) : "");
}

// Where the CI system has checked the project out.
fs::path repository_in(const char* variable) {
  const char* folder = std::getenv(variable);
  return folder != nullptr && *folder != '\0' ? fs::path(folder) : fs::current_path();
}

bool json_keeps_results(const RunOptions& options) {
  return !options.json.empty() && takes_early_report(options.json);
}

bool has_tests(std::span<const RunResult> runs) {
  return std::ranges::any_of(runs, [](const RunResult& run) { return !run.tests.empty(); });
}

// Nobody asked for it, so a folder that can't be written is no error.
void update_journal(const RunOptions& options, std::span<const RunResult> runs) {
  if (json_keeps_results(options) && !options.resume) return;
  try {
    if (std::ranges::all_of(runs, &RunResult::complete)) {
      if (fs::remove(journal_of(options)) && fs::is_empty(".sil")) fs::remove(".sil");
    } else if (!json_keeps_results(options) && has_tests(runs)) {
      os::write_file_in_pieces(journal_of(options),
                               [&](const os::Sink& sink) { report::write_json(runs, sink); });
    }
  } catch (const std::system_error&) {
    return;
  }
}

void write_one(const Output& output, std::span<const RunResult> runs, const Coverage& coverage,
               bool keeps_earlier = false) {
  const auto write = [&](const os::Sink& sink) {
    switch (output.kind) {
      case Output::Kind::results:
      case Output::Kind::merged: return report::write_json(runs, sink);
      case Output::Kind::junit: return sink(report::to_junit(runs));
      case Output::Kind::page: return sink(report::to_html(runs));
      case Output::Kind::summary: return sink(report::to_markdown(runs));
      case Output::Kind::trace: return sink(report::to_trace(runs));
      case Output::Kind::gitlab:
        return sink(report::to_gitlab(runs, repository_in("CI_PROJECT_DIR")));
      case Output::Kind::coverage: return sink(report::to_lcov(coverage));
      // These tell of no run, and are left empty.
      case Output::Kind::mutants:
      case Output::Kind::checkup: return;
    }
  };
  write_report(output.path, write, keeps_earlier);
}

void write_reports(const RunOptions& options, std::span<const RunResult> runs,
                   const Coverage& coverage, bool is_final) {
  const verbose::Step step(
      [&] { return is_final ? "writing the reports" : "updating the reports"; });
  std::exception_ptr failure;
  for (const Output& output : outputs_of(options)) {
    // That file then has the tests that finished, of this run or of the one that it resumes.
    const bool keeps_earlier =
        output.kind == Output::Kind::results && has_tests(runs) && !options.watch;
    try {
      if (is_final || takes_early_report(output.path))
        write_one(output, runs, coverage, keeps_earlier);
    } catch (const std::system_error&) {
      if (!failure) failure = std::current_exception();
    }
  }
  if (options.github && is_final)
    std::cout << report::to_github(runs, repository_in("GITHUB_WORKSPACE")) << std::flush;
  if (failure) std::rethrow_exception(failure);
}

std::optional<std::string> objection_among(const std::vector<Output>& outputs, const Output& output,
                                           std::vector<std::string> others) {
  for (const Output& other : outputs) {
    if (&other != &output) others.push_back(other.path);
  }
  return objection_to(output, others);
}

void move_to_journal(const fs::path& results) try {
  const std::string text = os::read_file(results);
  const std::vector<RunResult> runs = report::runs_from_json(text, results.string());
  RunOptions as_then;
  as_then.shard = runs.at(0).shard;
  for (const RunResult& run : runs) {
    if (!run.target.board.empty()) as_then.boards.push_back(run.target.board);
  }
  if (has_tests(runs)) os::write_file(journal_of(as_then), text);
} catch (const InputError&) {
  return;  // They are damaged, and could not be resumed.
}

fs::path file_to_resume(const RunOptions& options) {
  if (!options.resume_from.empty()) return options.resume_from;
  if (!json_keeps_results(options) || !fs::exists(options.json)) return journal_of(options);
  // A command that was refused has moved them.
  const bool is_withdrawn =
      fs::exists(journal_of(options)) &&
      !has_tests(report::runs_from_json(os::read_file(options.json), options.json));
  return is_withdrawn ? journal_of(options) : fs::path(options.json);
}

std::vector<RunResult> earlier_results(const RunOptions& options, const fs::path& file) {
  if (options.resume_from.empty() && !fs::exists(file)) {
    complain("There are no earlier results to resume, so every test runs.");
    return {};
  }
  try {
    return report::runs_from_json(os::read_file(file), file.string());
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

}  // namespace

void claim_outputs(const std::vector<Output>& outputs, const std::vector<std::string>& inputs) {
  for (const Output& output : outputs) {
    if (const auto objection = objection_among(outputs, output, inputs)) {
      withdraw_reports(outputs, inputs, *objection);
      throw InputError(*objection);
    }
  }
}

void claim_outputs(const RunOptions& options) {
  std::vector<std::string> inputs = options.paths;
  inputs.push_back(options.timing.baseline);
  // A resumed run may well continue its own results.
  if (std::error_code missing; !fs::equivalent(options.resume_from, options.json, missing))
    inputs.push_back(options.resume_from);
  claim_outputs(outputs_of(options), inputs);
}

void withdraw_reports(const std::vector<Output>& outputs, const std::vector<std::string>& inputs,
                      const std::string& problem) {
  const RunResult nothing{.complete = false, .problem = problem};
  for (const Output& output : outputs) {
    try {
      if (!takes_early_report(output.path) || !fs::exists(output.path) ||
          objection_among(outputs, output, inputs))
        continue;
      if (output.kind == Output::Kind::results) move_to_journal(output.path);
      write_one(output, {&nothing, 1}, {});
    } catch (const std::exception& error) {
      complain(message_of(error));
    }
  }
}

std::vector<RunResult> starting_results(const RunOptions& options) {
  std::vector<RunResult> runs;
  for (const std::string& board :
       options.boards.empty() ? std::vector<std::string>(1) : options.boards) {
    runs.push_back({.seed = options.seed,
                    .complete = false,
                    .problem = kUnfinished,
                    .target = {.board = board},
                    .shard = options.shard});
  }
  if (!options.resume) return runs;

  const fs::path file = file_to_resume(options);
  session::take_over(earlier_results(options, file), file.string(), runs);
  return runs;
}

void write_early_reports(const RunOptions& options, std::span<const RunResult> runs) {
  write_reports(options, runs, {}, false);
  update_journal(options, runs);
}

void write_final_reports(const RunOptions& options, std::span<const RunResult> runs,
                         const Coverage& coverage) {
  write_reports(options, runs, coverage, true);
  update_journal(options, runs);
}

int end_with_reports(int code, const RunOptions& options, std::span<const RunResult> runs,
                     const Coverage& coverage) {
  try {
    write_final_reports(options, runs, coverage);
  } catch (const std::system_error& error) {
    complain(error.what());
    return code == kExitPassed ? kExitMistake : code;
  }
  return code;
}

void write_reports_again(const RunOptions& options, std::span<const RunResult> runs) {
  write_reports(options, runs, {}, true);
}

void write_refusal(RunOptions options, const std::string& problem) {
  std::error_code missing;
  if (options.resume_from.empty() || fs::equivalent(options.resume_from, options.json, missing))
    options.json.clear();
  const RunResult nothing{
      .seed = options.seed, .complete = false, .problem = problem, .shard = options.shard};
  write_final_reports(options, {&nothing, 1});
}

Checkpoints::Checkpoints(const RunOptions& options, std::function<std::vector<RunResult>()> so_far)
    : options_(options), so_far_(std::move(so_far)), writer_([this] { keep_current(); }) {}

Checkpoints::~Checkpoints() {
  const std::scoped_lock lock(mutex_);
  is_ending_ = true;
  changed_.notify_all();
}

void Checkpoints::request() {
  const std::scoped_lock lock(mutex_);
  is_requested_ = true;
  changed_.notify_all();
}

void Checkpoints::keep_current() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return is_requested_ || is_ending_; });
    if (is_ending_) return;
    is_requested_ = false;
    lock.unlock();
    const auto start = std::chrono::steady_clock::now();
    try {
      write_early_reports(options_, so_far_());
    } catch (const std::exception& error) {
      // The run goes on, and the final report tries again.
      return complain(message_of(error));
    }
    const auto taken = std::chrono::steady_clock::now() - start;
    lock.lock();
    changed_.wait_for(lock, taken * kPausePerWriting, [&] { return is_ending_; });
  }
}

}  // namespace sil::cli
