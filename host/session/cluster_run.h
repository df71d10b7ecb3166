#pragma once

#include <chrono>
#include <filesystem>
#include <stop_token>

#include "host/result/result.h"
#include "host/session/options.h"
#include "host/shards/slurm.h"

namespace sil::session {

// What the nodes of a Slurm cluster are to run. They must see our files and the current folder.
struct ClusterJob {
  std::vector<std::string> paths;
  Device device = Device::automatic;
  // At most, since each has a test.
  unsigned shards = 1;
  // For sbatch.
  std::vector<std::string> requests;
  // What `sil` is given on each node, but for the target, the shard, the results and the paths.
  std::vector<std::string> arguments;
  // The options that name a report which each shard writes too, without their dashes.
  std::vector<std::string> reports;
};

// Hears of a ClusterRun, on the thread that runs it. Shards count from 1.
class ClusterListener {
 public:
  virtual ~ClusterListener() = default;

  virtual void submitted(const std::string& job, const Shard& plan,
                         const std::filesystem::path& logs) = 0;
  virtual void task_changed(unsigned shard, const shards::JobArray::Task& task) = 0;
  virtual void shard_ended(unsigned shard, const RunResult& result) = 0;
};

// Runs each shard as a task of a job array, follows them, and merges their results.
class ClusterRun {
 public:
  // Throws InputError, so that a mistake shows before any wait in the queue. The listener must
  // outlive it.
  ClusterRun(ClusterJob job, const Options& options, ClusterListener& listener);

  // `stop` cancels the job. A shard that does not end makes the result incomplete. Throws
  // target::TargetLost if the job can't be submitted.
  std::vector<RunResult> run(const std::stop_token& stop);

  // The logs and the shards' results, once the merged ones are safe.
  void remove_files() const;

 private:
  using Clock = std::chrono::steady_clock;
  using Task = shards::JobArray::Task;

  [[nodiscard]] std::filesystem::path file_of(unsigned task, const char* ending) const;
  [[nodiscard]] std::string script() const;
  std::unique_ptr<shards::JobArray> submit();
  void follow(shards::JobArray& array, const std::stop_token& stop);
  void update(unsigned index, const Task& task);
  [[nodiscard]] std::optional<RunResult> read(unsigned index) const;
  // With the tests that it had finished.
  [[nodiscard]] RunResult cut_short(unsigned index, const std::string& why) const;

  ClusterJob job_;
  std::uint64_t seed_;
  ClusterListener& listener_;
  // That of any shard.
  Shard plan_;
  std::filesystem::path folder_;
  // For each shard: its last state, when it was first seen to have ended, and its result.
  std::vector<Task> tasks_;
  std::vector<std::optional<Clock::time_point>> ends_;
  std::vector<std::optional<RunResult>> parts_;
};

}  // namespace sil::session
