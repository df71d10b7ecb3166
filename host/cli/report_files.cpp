#include "host/cli/report_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "host/cli/command.h"
#include "host/report/annotations.h"
#include "host/report/html.h"
#include "host/report/json.h"
#include "host/report/json_reader.h"
#include "host/report/junit.h"
#include "host/report/lcov.h"
#include "host/report/markdown.h"
#include "host/report/trace.h"
#include "host/support/input_error.h"
#include "proto/data/digest.h"
#include "target-agent/os/files.h"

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

void write_json(const fs::path& file, std::span<const RunResult> runs) {
  os::write_file_in_pieces(file, [&](const os::Sink& sink) { report::write_json(runs, sink); });
}

// Nobody asked for it, so a folder that can't be written is no error.
void update_journal(const RunOptions& options, std::span<const RunResult> runs) {
  if (json_keeps_results(options)) return;
  const auto any = [&](auto holds) { return std::any_of(runs.begin(), runs.end(), holds); };
  try {
    if (!any([](const RunResult& run) { return !run.complete; })) {
      if (fs::remove(journal_of(options)) && fs::is_empty(".sil")) fs::remove(".sil");
    } else if (any([](const RunResult& run) { return !run.tests.empty(); })) {
      write_json(journal_of(options), runs);
    }
  } catch (const std::system_error&) {
    return;
  }
}

void write_reports(const RunOptions& options, std::span<const RunResult> runs,
                   const Coverage& coverage, bool is_final) {
  const auto is_due = [&](const std::string& path) {
    return !path.empty() && (is_final || takes_early_report(path));
  };
  if (is_due(options.json)) write_json(options.json, runs);
  if (is_due(options.junit)) os::write_file(options.junit, report::to_junit(runs));
  if (is_due(options.html)) os::write_file(options.html, report::to_html(runs));
  if (is_due(options.markdown)) os::write_file(options.markdown, report::to_markdown(runs));
  if (is_due(options.trace)) os::write_file(options.trace, report::to_trace(runs));
  if (is_due(options.gitlab))
    os::write_file(options.gitlab, report::to_gitlab(runs, repository_in("CI_PROJECT_DIR")));
  if (options.github && is_final)
    std::cout << report::to_github(runs, repository_in("GITHUB_WORKSPACE")) << std::flush;
  if (options.coverage && is_due(*options.coverage))
    os::write_file(*options.coverage, report::to_lcov(coverage));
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

  const fs::path file = !options.resume_from.empty() ? fs::path(options.resume_from)
                        : json_keeps_results(options) && fs::exists(options.json)
                            ? fs::path(options.json)
                            : journal_of(options);
  for (RunResult& earlier : earlier_results(options, file)) {
    if (earlier.tests.empty()) continue;
    const auto same = std::find_if(runs.begin(), runs.end(), [&](const RunResult& run) {
      return run.target.board == earlier.target.board;
    });
    if (same == runs.end() || earlier.seed != options.seed) {
      throw InputError(fmt::format(
          "--resume: {} has results of {} with --seed {}; give the same, or leave out --resume",
          file.string(),
          earlier.target.board.empty() ? "`sil run`" : "--board " + earlier.target.board,
          earlier.seed));
    }
    same->target = std::move(earlier.target);
    same->tests = std::move(earlier.tests);
  }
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

std::optional<std::string> report_in_place_of(const std::string& file, const RunOptions& options) {
  for (const std::string& report : {options.json, options.junit, options.html, options.markdown,
                                    options.trace, options.gitlab}) {
    if (std::error_code missing; fs::equivalent(file, report, missing)) return report;
  }
  return std::nullopt;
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
      return complain(error.what());
    }
    const auto taken = std::chrono::steady_clock::now() - start;
    lock.lock();
    changed_.wait_for(lock, taken * kPausePerWriting, [&] { return is_ending_; });
  }
}

}  // namespace sil::cli
