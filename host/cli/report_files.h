#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <span>
#include <thread>

#include "host/cli/outputs.h"
#include "host/cli/run_options.h"
#include "host/result/coverage.h"

// The files that a run writes. Without --json, one that does not finish leaves its results in .sil/
// for --resume.
namespace sil::cli {

// Before a command writes anything. If an output must not be written, it withdraws the others and
// throws InputError. `inputs` are the files that the command line names to be read.
void claim_outputs(const std::vector<Output>& outputs, const std::vector<std::string>& inputs);
// For `run` and `bench`.
void claim_outputs(const RunOptions& options);

// Replaces the earlier reports among `outputs` by ones that tell of the problem. Earlier results
// move to .sil/, where --resume finds them. It never throws.
void withdraw_reports(const std::vector<Output>& outputs, const std::vector<std::string>& inputs,
                      const std::string& problem);

// One incomplete run for each target, with what --resume finds of an earlier one. Throws InputError
// if that can't be read, or is of another seed or other targets.
std::vector<RunResult> starting_results(const RunOptions& options);

// These write all that they can, and then throw std::system_error if there is one that they can't.
void write_early_reports(const RunOptions& options, std::span<const RunResult> runs);
void write_final_reports(const RunOptions& options, std::span<const RunResult> runs,
                         const Coverage& coverage = {});
// Writes the final ones. Returns `code`, or if that is 0 and they can't be written, 2.
int end_with_reports(int code, const RunOptions& options, std::span<const RunResult> runs,
                     const Coverage& coverage = {});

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
