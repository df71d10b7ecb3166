#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <span>
#include <thread>

#include "host/cli/run_options.h"
#include "host/result/coverage.h"

// The files that a run writes. Without --json, one that does not finish leaves its results in .sil/
// for --resume.
namespace sil::cli {

// One incomplete run for each target, with what --resume finds of an earlier one. Throws InputError
// if that can't be read, or is of another seed or other targets.
std::vector<RunResult> starting_results(const RunOptions& options);

// These throw std::system_error.
void write_early_reports(const RunOptions& options, std::span<const RunResult> runs);
void write_final_reports(const RunOptions& options, std::span<const RunResult> runs,
                         const Coverage& coverage = {});
// Writes the final ones. Returns `code`, or if that is 0 and they can't be written, 2.
int end_with_reports(int code, const RunOptions& options, std::span<const RunResult> runs,
                     const Coverage& coverage = {});

// The report, if any, that would be written over `file`.
std::optional<std::string> report_in_place_of(const std::string& file, const RunOptions& options);

// Of stored results.
void write_reports_again(const RunOptions& options, std::span<const RunResult> runs);

// Where starting_results() has thrown. The results that were to be resumed stay as they are.
void write_refusal(RunOptions options, const std::string& problem);

// Keeps the early reports current, so that a host that is killed loses no finished test.
class Checkpoints {
 public:
  Checkpoints(const RunOptions& options, std::function<std::vector<RunResult>()> so_far);
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;
  ~Checkpoints();

  // From any thread. It does not wait.
  void request();

 private:
  void keep_current();

  const RunOptions& options_;
  std::function<std::vector<RunResult>()> so_far_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_requested_ = false;
  bool is_ending_ = false;
  std::jthread writer_;
};

}  // namespace sil::cli
