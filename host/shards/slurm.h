#pragma once

#include <filesystem>
#include <string>
#include <vector>

// Slurm, through its commands. All of it throws target::TargetLost if they can't be run or refuse.
namespace sil::shards {

bool cluster_has_gpus();

// It is cancelled at the end, unless all its tasks have ended.
class JobArray {
 public:
  struct Task {
    // Slurm's word: "PENDING", "TIMEOUT".
    std::string state;
    // Its node, or why it waits.
    std::string place;

    [[nodiscard]] bool has_ended() const;
    // It ended by itself, with whatever exit code.
    [[nodiscard]] bool has_exited() const { return state == "COMPLETED" || state == "FAILED"; }
    bool operator==(const Task&) const = default;
  };

  // Tasks 1 to `count` run `script` in the current folder, and write N.log beside it. `options` are
  // for sbatch.
  JobArray(const std::filesystem::path& script, unsigned count,
           const std::vector<std::string>& options);
  JobArray(const JobArray&) = delete;
  JobArray& operator=(const JobArray&) = delete;
  ~JobArray();

  [[nodiscard]] const std::string& id() const { return id_; }

  // One for each. A task that Slurm has forgotten has ended.
  std::vector<Task> tasks();

 private:
  unsigned count_;
  std::string id_;
  bool has_ended_ = false;
};

}  // namespace sil::shards
