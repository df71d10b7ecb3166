#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/result/result.h"

namespace sil::cli {

struct RunOptions {
  // As the user typed it.
  std::string program;
  std::vector<std::string> paths;
  std::string target = "auto";
  // Only for `pil`.
  bool needs_board = false;
  std::vector<std::string> boards;
  std::vector<std::string> filters;
  std::vector<std::string> include;
  // "NAME" or "NAME=VALUE".
  std::vector<std::string> defines;
  std::string case_id;
  // As yet without its plan.
  std::optional<Shard> shard;
  // "all", or numbers. Empty for the first.
  std::vector<std::string> gpus;
  // How many tasks. 0 runs here.
  unsigned slurm = 0;
  std::vector<std::string> slurm_options;
  bool saves_arrays = false;
  std::uint64_t seed = 0;
  bool strict = false;
  // "on" or "off".
  std::string checks = "on";
  bool watch = false;
  bool sanitize = false;
  std::optional<std::string> coverage;
  bool debug = false;
  bool resume = false;
  // The results to resume from, if they were named.
  std::string resume_from;
  // The folder that `sil record` writes, or that a run reads.
  std::string recordings;
  std::string json;
  std::string junit;
  std::string html;
  std::string markdown;
  std::string trace;
  std::string gitlab;
  bool github = false;
  // The command is `bench`.
  bool is_bench = false;
  // These two are empty unless they were given.
  std::string cache;
  std::string timer;
  std::string baseline;
  // In percent.
  std::optional<double> threshold;

  [[nodiscard]] bool is_checked() const { return checks == "on"; }
};

// The options that decide what a test's code, inputs and checks are, as arguments.
std::vector<std::string> judging_arguments(const RunOptions& options);
// Those that decide how it is timed.
std::vector<std::string> timing_arguments(const RunOptions& options);

// All but the suite, the timing and the target that a verdict depends on.
std::string settings_of(const RunOptions& options);

// The command that repeats a test's first finding on this board, or without one on a target of
// this kind, quoted for a shell.
std::string repeat_command(const RunOptions& options, const std::string& board,
                           const std::string& target_kind, const TestResult& test);

}  // namespace sil::cli
