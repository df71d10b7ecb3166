#include "host/cli/slurm_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <random>

#include "common/base/shell_word.h"
#include "common/base/verbose.h"
#include "common/os/files.h"
#include "host/cli/command.h"
#include "host/cli/interrupts.h"
#include "host/cli/merge_command.h"
#include "host/cli/named_targets.h"
#include "host/cli/report_files.h"
#include "host/report/json_reader.h"
#include "host/report/summary.h"
#include "host/session/selection.h"
#include "host/shards/merging.h"
#include "host/shards/slurm.h"
#include "host/target/errors.h"

namespace sil::cli {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Task = shards::JobArray::Task;

// Slurm's controller serves a whole cluster, and may be restarted while jobs run.
constexpr auto kShortestPause = 500ms;
constexpr auto kLongestPause = 15s;
constexpr auto kLongestSilence = 5min;
// A network file system may show a node's file late.
constexpr auto kLongestLag = 30s;

bool asks_for_gpus(const std::string& option) {
  return option.starts_with("--gres=") || option == "--gres" || option.starts_with("--gpus") ||
         option.starts_with("-G");
}

std::string script_for(const RunOptions& options, unsigned count, const fs::path& folder) {
  std::vector<std::string> words = {(os::installation_root() / "bin/sil").string(),
                                    options.timing.samples ? "bench" : "run", "--target",
                                    name_of(options.device)};
  for (const auto& more : {judging_arguments(options), timing_arguments(options)})
    words.insert(words.end(), more.begin(), more.end());
  for (const std::string& glob : options.filters) words.push_back("--filter=" + glob);
  for (const std::string& gpu : options.gpus) words.push_back("--gpus=" + gpu);
  if (!options.case_id.empty()) words.push_back("--case=" + options.case_id);
  if (options.strict) words.emplace_back("--strict");
  if (options.arrays == RunOptions::Arrays::saved) words.emplace_back("--save-arrays");
  if (verbose::is_on()) words.emplace_back("--verbose");

  std::string script = "#!/bin/sh\nexec";
  for (const std::string& word : words) script += " " + shell_word(word);
  const std::string own = shell_word(folder.string()) + "/$SLURM_ARRAY_TASK_ID";
  script += fmt::format(" --shard $SLURM_ARRAY_TASK_ID/{} --json {}.json", count, own);
  // These two make a run record timelines.
  if (!options.html.empty()) script += fmt::format(" --html {}.html", own);
  if (!options.trace.empty()) script += fmt::format(" --trace {}.trace", own);
  script += " --";
  for (const std::string& path : options.paths) script += " " + shell_word(path);
  return script + "\n";
}

class SlurmRun {
 public:
  // `plan` is that of any shard.
  SlurmRun(RunOptions options, Shard plan)
      : options_(std::move(options)),
        plan_(std::move(plan)),
        tasks_(plan_.count),
        ends_(plan_.count),
        parts_(plan_.count) {}

  int run() {
    const auto start = Clock::now();
    std::optional<std::string> trouble;
    try {
      follow(*submit());
    } catch (const target::TargetLost& lost) {
      trouble = lost.what();
      if (!was_submitted_) {
        complain(*trouble);
        fs::remove_all(folder_);
        const RunResult nothing{
            .seed = options_.seed, .complete = false, .problem = *trouble, .target_lost = true};
        return end_with_reports(kExitNoTarget, options_, {&nothing, 1});
      }
    }
    const bool is_interrupted = interrupts_.signal() != 0;
    std::vector<shards::Part> parts;
    parts.reserve(plan_.count);
    for (unsigned i = 0; i < plan_.count; ++i) {
      if (!parts_[i])
        parts_[i] = cut_short(i, is_interrupted ? kInterrupted : trouble.value_or(""));
      parts.push_back({file_of(i, "json").string(), {*parts_[i]}});
    }
    std::vector<RunResult> runs = shards::merge(std::move(parts));
    runs[0].seconds = std::chrono::duration<double>(Clock::now() - start).count();
    runs[0].target_lost &= !is_interrupted;
    std::cout << '\n';
    const int code = present(options_, runs);
    if (!runs[0].complete) return is_interrupted ? 128 + interrupts_.signal() : code;
    std::error_code in_use;
    fs::remove_all(folder_, in_use);
    fs::remove(".sil", in_use);
    return code;
  }

 private:
  [[nodiscard]] fs::path file_of(unsigned task, const char* ending) const {
    return folder_ / fmt::format("{}.{}", task + 1, ending);
  }

  std::unique_ptr<shards::JobArray> submit() {
    std::vector<std::string> requests = options_.slurm_options;
    // A node shows a task only the GPUs that it asked for.
    using enum session::Device;
    if (options_.device == automatic && shards::cluster_has_gpus()) options_.device = gpu;
    if (options_.device == gpu && std::none_of(requests.begin(), requests.end(), asks_for_gpus))
      requests.insert(requests.begin(), "--gres=gpu:1");
    os::write_file(folder_ / "job.sh", script_for(options_, plan_.count, folder_));
    auto job = std::make_unique<shards::JobArray>(folder_ / "job.sh", plan_.count, requests);
    was_submitted_ = true;
    std::cout << fmt::format("Slurm's job {} has {} in {}. Its logs are in {}.", job->id(),
                             report::counted(plan_.tests, "test"),
                             report::counted(plan_.count, "shard"), folder_.string())
              << std::endl;
    return job;
  }

  void follow(shards::JobArray& job) {
    const auto start = Clock::now();
    auto last_answer = start;
    while (interrupts_.signal() == 0) {
      try {
        const std::vector<Task> tasks = job.tasks();
        last_answer = Clock::now();
        for (unsigned i = 0; i < plan_.count; ++i) update(i, tasks[i]);
      } catch (const target::TargetLost&) {
        if (Clock::now() - last_answer > kLongestSilence) throw;
      }
      if (std::all_of(parts_.begin(), parts_.end(),
                      [](const auto& part) { return part.has_value(); }))
        return;
      const auto next = Clock::now() + std::clamp<Clock::duration>((Clock::now() - start) / 20,
                                                                   kShortestPause, kLongestPause);
      while (Clock::now() < next && interrupts_.signal() == 0) std::this_thread::sleep_for(50ms);
    }
  }

  void update(unsigned index, const Task& task) {
    if (parts_[index]) return;
    const auto tell = [&](const std::string& text) {
      std::cout << fmt::format("  shard {}: {}", index + 1, report::printable(text)) << std::endl;
    };
    if (!task.has_ended()) {
      if (task != tasks_[index] && task.state != "COMPLETING") tell(task.state + " " + task.place);
      tasks_[index] = task;
      ends_[index].reset();
      return;
    }
    if (!ends_[index]) ends_[index] = Clock::now();
    const std::optional<RunResult> written = read(index);
    if (written && written->problem != kUnfinished && written->problem != kInterrupted) {
      parts_[index] = written;
    } else if (!task.has_exited() || written || Clock::now() - *ends_[index] > kLongestLag) {
      parts_[index] = cut_short(index, fmt::format("its task ended as {}; see {}", task.state,
                                                   file_of(index, "log").string()));
    } else {
      return;
    }
    tell(parts_[index]->complete ? report::totals_text(*parts_[index], report::Style(false))
                                 : parts_[index]->problem);
  }

  [[nodiscard]] std::optional<RunResult> read(unsigned index) const {
    try {
      const std::string file = file_of(index, "json").string();
      return report::runs_from_json(os::read_file(file), file).at(0);
    } catch (const std::runtime_error&) {
      return std::nullopt;
    }
  }

  // With the tests that it had finished.
  [[nodiscard]] RunResult cut_short(unsigned index, const std::string& why) const {
    RunResult run = read(index).value_or(RunResult{.seed = options_.seed, .complete = false});
    if (run.complete) return run;
    if (!run.shard) run.shard = Shard{index + 1, plan_.count};
    run.problem = why;
    run.target_lost = true;
    return run;
  }

  RunOptions options_;
  Shard plan_;
  const fs::path folder_ = fmt::format(".sil/slurm-{:08x}", std::random_device()());
  Interrupts interrupts_{[] {}};
  bool was_submitted_ = false;
  // For each shard: its last state, when it was first seen to have ended, and its result.
  std::vector<Task> tasks_;
  std::vector<std::optional<Clock::time_point>> ends_;
  std::vector<std::optional<RunResult>> parts_;
};

}  // namespace

int run_on_slurm(const RunOptions& options) {
  check_tool_options(options);
  // A mistake shows here, and not after a wait in the queue.
  const auto all = session::tests_at(options.paths, options);
  Shard plan{1, static_cast<unsigned>(std::min<std::size_t>(options.slurm, all.size()))};
  session::tests_of_shard(all, options, "", plan);
  hold_interrupts();
  return SlurmRun(options, plan).run();
}

}  // namespace sil::cli
