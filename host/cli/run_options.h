#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/result/result.h"
#include "host/session/options.h"
#include "host/session/program.h"

namespace sil::cli {

// What a session takes, and what only the command line has.
struct RunOptions : session::Options {
  RunOptions() { arrays = Arrays::saved_if_failed; }

  // As the user typed it.
  std::string program;
  std::vector<std::string> paths;
  // The GoogleTest library's request, which then stands in for the paths.
  std::string call;
  // What `exec` runs in their place, and all the words that it was given.
  std::optional<session::Program> whole_program;
  std::vector<std::string> typed;
  session::Device device = session::Device::automatic;
  // Only for `pil`.
  bool needs_board = false;
  std::vector<std::string> boards;
  // As yet without its plan.
  std::optional<Shard> shard;
  // "all", or numbers. Empty for the first.
  std::vector<std::string> gpus;
  // How many tasks. 0 runs here.
  unsigned slurm = 0;
  std::vector<std::string> slurm_options;
  bool watch = false;
  bool resume = false;
  // The results to resume from, if they were named.
  std::string resume_from;
  // The files of the reports.
  std::string json;
  std::string junit;
  std::string html;
  std::string markdown;
  std::string trace;
  std::string gitlab;
  std::string coverage;
  bool github = false;

  // The board whose times in the baseline balance the shards.
  [[nodiscard]] std::string first_board() const { return boards.empty() ? "" : boards[0]; }
};

// The options that decide what a test's code, inputs and checks are, as arguments.
std::vector<std::string> judging_arguments(const RunOptions& options);
// Those that decide how it is timed.
std::vector<std::string> timing_arguments(const RunOptions& options);

// The command that repeats a test's first finding on this board, or without one on a target of
// this kind, quoted for a shell.
std::string repeat_command(const RunOptions& options, const std::string& board,
                           const std::string& target_kind, const TestResult& test);

}  // namespace sil::cli
