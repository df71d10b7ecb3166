#include "target-agent/supervise/worker_pool.h"

namespace sil::supervise {
namespace {

// Without persistence mode, a driver may need many seconds to wake several GPUs.
constexpr std::chrono::seconds kStartLimit(60);

v1::Hello await_hello(Worker& worker, const Cancelled& cancelled) {
  const Worker::Outcome outcome = worker.receive(kStartLimit, cancelled);
  if (const auto* reply = std::get_if<v1::WorkerReply>(&outcome)) {
    if (reply->has_hello()) return reply->hello();
    throw DeviceError(reply->failure());
  }
  if (const auto* status = std::get_if<os::ExitStatus>(&outcome)) {
    throw DeviceError("a worker ended at its start with " + status->text() + ". " +
                      worker.take_printed());
  }
  throw DeviceError("a worker did not start within 60 s");
}

}  // namespace

void WorkerPool::release_idle() {
  const std::scoped_lock lock(mutex_);
  for (const Member& member : idle_) member.worker->signal_end();
  idle_.clear();
}

void WorkerPool::start_ahead(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  while (idle_.size() < count) idle_.push_back({std::make_unique<Worker>(command_)});
}

WorkerPool::Member WorkerPool::take(const Cancelled& cancelled) {
  Member member;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    member = std::move(idle_.front());
    idle_.pop_front();
  }
  // The end of one that was idle must not be put down to the next test.
  if (!member.worker || (member.hello && member.worker->has_ended())) {
    member = {std::make_unique<Worker>(command_)};
  }
  if (!member.hello) member.hello = await_hello(*member.worker, cancelled);
  return member;
}

void WorkerPool::give_back(Member member) {
  if (member.uses >= most_uses_) return;
  const std::scoped_lock lock(mutex_);
  idle_.push_front(std::move(member));
}

}  // namespace sil::supervise
