#include "host/target/paced_run.h"

#include "host/target/errors.h"
#include "host/target/stream.h"

namespace sil::target {
using namespace std::chrono_literals;

PacedRun::PacedRun(Executor& executor, Job job) : executor_(executor), job_(std::move(job)) {
  const auto output = std::find_if(outputs().begin(), outputs().end(),
                                   [](const Tensor& each) { return bool(each); });
  job_.transfer->gate = Tensor(output->arena(), Scalar::u8, sizeof(os::Gate));
  new (job_.transfer->gate.at(0)) os::Gate;
  job_.transfer->request.mutable_runs(0)->set_is_paced(true);
  job_.transfer->request.mutable_runs(0)->set_gate_offset(job_.transfer->gate.offset());
  finished_ = executor.submit({job_});
}

// NOLINTNEXTLINE(bugprone-exception-escape): the gate's number type is always a known one.
PacedRun::~PacedRun() {
  if (!finished_.valid()) return;
  if (next_ < job_.transfer->request.steps() &&
      finished_.wait_for(0s) != std::future_status::ready) {
    executor_.stream_->stop_steps(job_);
  }
  finished_.wait();
}

bool PacedRun::step() {
  pack(job_, next_, next_ + 1);
  executor_.stream_->allow_step(job_, next_);
  for (bool has_ended = false; gate_of(job_).done.await_above(next_, 5ms) <= next_;) {
    if (std::exchange(has_ended, finished_.wait_for(0s) == std::future_status::ready)) return false;
  }
  unpack(job_, 0, next_, next_ + 1);
  ++next_;
  return true;
}

Job PacedRun::finish() {
  Job job = std::move(finished_.get().front());
  if (job.results.empty() || (job.has_completed(0) && next_ < job.transfer->request.steps())) {
    throw TargetLost("the agent broke the protocol: a run has fewer steps than it claims");
  }
  job.transfer->gate = {};
  job.transfer->request.mutable_runs(0)->clear_is_paced();
  return job;
}

}  // namespace sil::target
