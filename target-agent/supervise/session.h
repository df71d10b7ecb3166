#pragma once

#include "proto/sil/worker.pb.h"
#include "target-agent/supervise/worker_pool.h"

namespace sil::supervise {

// One test's use of a worker. A crash or a hang becomes a fault here; a failure of the worker
// itself is DeviceError.
class Session {
 public:
  Session(WorkerPool& pool, Cancelled cancelled);

  v1::Loaded load(const v1::Load& request);

  // Adds a result for each run, until the worker is lost.
  void run(const v1::Case& request, google::protobuf::RepeatedPtrField<v1::RunResult>& results);

  [[nodiscard]] bool is_alive() const { return member_.worker != nullptr; }

  // Returns the worker to its pool, if nothing went wrong in it.
  void close();

 private:
  // The reply, or else the fault that stands for it.
  std::variant<v1::WorkerReply, v1::Fault> await(std::chrono::milliseconds limit,
                                                 std::chrono::milliseconds grace,
                                                 std::string& printed);

  WorkerPool& pool_;
  Cancelled cancelled_;
  WorkerPool::Member member_;
  bool met_fault_ = false;
};

}  // namespace sil::supervise
