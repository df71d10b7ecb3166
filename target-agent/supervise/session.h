#pragma once

#include <optional>

#include "target-agent/supervise/case_runner.h"
#include "target-agent/supervise/worker_pool.h"

namespace sil::supervise {

// One test's use of a worker. A crash or a hang becomes a fault here; a failure of the worker
// itself is DeviceError.
class Session : public CaseRunner {
 public:
  Session(WorkerPool& pool, Cancelled cancelled, bool for_kernel = false);

  v1::Loaded load(const v1::Load& request) override;
  void announce(const google::protobuf::RepeatedPtrField<v1::Case>& cases) override;
  void run(const v1::Case& request, RunResults& results) override;
  [[nodiscard]] bool is_alive() const override { return member_.worker != nullptr; }

  // Returns the worker to its pool, if nothing went wrong in it.
  void close();

  // Ends the worker, and waits for it and for any tool around it.
  void finish();

 private:
  void take_worker();
  void send(const google::protobuf::RepeatedPtrField<v1::Case>& cases);
  void collect(const v1::Case& request, RunResults& results);
  void run_each_in_new_worker(const v1::Case& request, RunResults& results);
  // The reply, or else the fault that stands for it.
  std::variant<v1::WorkerReply, v1::Fault> await(std::chrono::milliseconds limit,
                                                 std::chrono::milliseconds grace,
                                                 std::string& printed);

  WorkerPool& pool_;
  Cancelled cancelled_;
  bool for_kernel_;
  WorkerPool::Member member_;
  // Of the cases that the worker has been sent.
  int unanswered_ = 0;
  // It must serve no other test.
  bool is_spent_ = false;
  // Only of a whole program, which must be loaded anew for each run but the first.
  std::optional<v1::Load> program_;
  bool has_run_program_ = false;
  // One that has said its last, and may still be ending.
  std::unique_ptr<Worker> leaving_;
};

}  // namespace sil::supervise
