#pragma once

#include <list>

#include "common/os/files.h"
#include "common/os/process.h"

namespace sil::testing {

// A real Slurm of one node with four slots, on loopback, with a key and state of its own.
class SlurmCluster {
 public:
  static bool is_possible();

  // Its one GPU, if it has one, is only a name.
  explicit SlurmCluster(bool has_gpu);
  SlurmCluster(const SlurmCluster&) = delete;
  SlurmCluster& operator=(const SlurmCluster&) = delete;
  ~SlurmCluster();

  // For SLURM_CONF.
  [[nodiscard]] std::string configuration() const { return folder_.path() / "slurm.conf"; }

  // The output of one of Slurm's commands.
  std::string ask(const std::vector<std::string>& arguments) const;

 private:
  void start(std::vector<std::string> arguments);
  bool await(const std::vector<std::string>& arguments, const std::string& answer) const;

  os::TemporaryFolder folder_;
  std::list<os::Process> daemons_;
};

}  // namespace sil::testing
