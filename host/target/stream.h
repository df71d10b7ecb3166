#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "common/os/gate.h"
#include "host/target/agent_client.h"
#include "host/target/transfer.h"

namespace sil::target {

inline os::Gate& gate_of(const Job& paced) {
  return *reinterpret_cast<os::Gate*>(paced.transfer->gate.at(0));
}

// Batches of jobs on their way through one worker, in order. The destructor waits for them, since a
// local worker writes into their tensors.
class Stream {
 public:
  // Waits until the build is loaded. Throws TargetLost.
  Stream(AgentClient& agent, const Open& wanted, const os::SharedArena& arena);
  ~Stream();

  [[nodiscard]] const v1::Loaded& loaded() const { return loaded_; }

  // The future gives the jobs back with their results, or throws TargetLost or std::bad_alloc.
  std::future<std::vector<Job>> submit(std::vector<Job> jobs);

  // For a paced job that was submitted alone: its inputs for this step are ready, or no more will
  // be. Its gate tells when the step is done.
  void allow_step(const Job& job, std::uint32_t step);
  void stop_steps(const Job& job);

  // False once a result has said that the worker is gone.
  [[nodiscard]] bool is_alive() const { return alive_; }

 private:
  struct Pending {
    std::vector<Job> jobs;
    // Each run of its one job is a batch.
    bool run_by_run = false;
    std::promise<std::vector<Job>> done;
  };

  // `inputs` has an entry for each argument of each case.
  void send(const v1::RunRequest& request, const Tensors& inputs);
  void send_as_blobs(Job& job);
  void read_results();
  void receive(const std::vector<std::span<std::byte>>& arrays);
  void accept_step(const Job& job, std::uint32_t step);
  void accept(const v1::Results& results, std::vector<Job>& jobs,
              std::optional<std::size_t> only_run);
  [[noreturn]] void ended_early();

  AgentClient& agent_;
  std::unique_ptr<RunCall> call_;
  bool shares_memory_;
  bool has_tool_;
  v1::Loaded loaded_;
  std::atomic<bool> alive_ = true;
  std::mutex mutex_;
  std::deque<Pending> pending_;
  std::exception_ptr failure_;
  std::thread reader_;
};

}  // namespace sil::target
