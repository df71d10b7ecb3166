#include "target-agent/supervise/worker_pool.h"

#include <algorithm>

namespace sil::supervise {
namespace {

// Without persistence mode, a driver may need many seconds to wake several GPUs.
constexpr std::chrono::seconds kStartLimit(60);

std::string advice_on(const os::Command& command) {
  return "If " + command.arguments.back() + " is damaged, install silpil or copy the agent again.";
}

v1::Hello await_hello(Worker& worker, const os::Command& command, const Cancelled& cancelled) {
  const Worker::Outcome outcome = worker.receive(kStartLimit, cancelled);
  if (const auto* reply = std::get_if<v1::WorkerReply>(&outcome)) {
    if (reply->has_hello()) return reply->hello();
    throw DeviceError(reply->failure());
  }
  if (const auto* status = std::get_if<os::ExitStatus>(&outcome)) {
    throw DeviceError("a worker ended at its start with " + status->text() + ". " +
                      advice_on(command) + "\n" + worker.take_printed());
  }
  throw DeviceError("a worker did not start within 60 s");
}

}  // namespace

void WorkerPool::release_idle() {
  const std::scoped_lock lock(mutex_);
  for (const Member& member : idle_) member.worker->signal_end();
  idle_.clear();
  ending_.clear();
}

void WorkerPool::settle() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(idle_, [](const Member& member) { return !member.hello; });
  ending_.clear();
}

WorkerPool::Member WorkerPool::start(bool for_kernel) const try {
  const bool is_lean = for_kernel && lean_command_;
  return {.worker = std::make_unique<Worker>(is_lean ? *lean_command_ : command_),
          .is_lean = is_lean};
} catch (const std::system_error& error) {
  const int code = error.code().value();
  if (code != ENOEXEC && code != ENOENT && code != EACCES) throw;
  throw DeviceError(error.what() + (". " + advice_on(command_)));
}

void WorkerPool::start_ahead(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  while (idle_.size() < count) idle_.push_back(start(false));
}

void WorkerPool::allow_spares(std::size_t count, std::map<std::string, std::string> lean) {
  most_spares_ = count;
  lean_command_ = command_;
  lean_command_->environment.merge(lean);
}

void WorkerPool::start_spares(bool for_kernel) {
  const std::scoped_lock lock(mutex_);
  while (idle_.size() < most_spares_) idle_.push_back(start(for_kernel));
}

void WorkerPool::discard(std::unique_ptr<Worker> worker) {
  if (!worker || most_spares_ == 0) return;
  worker->signal_end();
  const std::scoped_lock lock(mutex_);
  std::erase_if(ending_, [](const auto& earlier) { return earlier->has_ended(); });
  ending_.push_back(std::move(worker));
}

WorkerPool::Member WorkerPool::take(const Cancelled& cancelled, bool for_kernel) {
  Member member;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    auto chosen = std::find_if(idle_.begin(), idle_.end(),
                               [&](const Member& idle) { return for_kernel || !idle.is_lean; });
    // One then makes room for another that suits.
    if (chosen == idle_.end()) --chosen;
    member = std::move(*chosen);
    idle_.erase(chosen);
  }
  if (member.is_lean && !for_kernel) discard(std::move(member.worker));
  // The end of one that was idle must not be put down to the next test.
  if (!member.worker || (member.hello && member.worker->has_ended())) member = start(for_kernel);
  if (!member.hello) member.hello = await_hello(*member.worker, command_, cancelled);
  return member;
}

void WorkerPool::give_back(Member member) {
  if (member.uses >= most_uses_) return;
  const std::scoped_lock lock(mutex_);
  idle_.push_front(std::move(member));
}

}  // namespace sil::supervise
