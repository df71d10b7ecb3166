#pragma once

#include <functional>
#include <mutex>

#include "host/target/executor.h"

namespace sil::reference {

// Lends executors of one function to threads, and opens more as they are needed. Thread-safe.
class ExecutorPool {
 public:
  using Open = std::function<std::unique_ptr<target::Executor>()>;

  // `first` must outlive it, and have no other user during a run().
  ExecutorPool(target::Executor& first, Open open) : open_(std::move(open)), idle_{&first} {}

  // Throws what `open` and Executor::run do.
  target::Job run(target::Job job) {
    const auto give_back = [this](target::Executor* executor) {
      const std::scoped_lock lock(mutex_);
      idle_.push_back(executor);
    };
    return std::unique_ptr<target::Executor, decltype(give_back)>(take(), give_back)
        ->run(std::move(job));
  }

 private:
  target::Executor* take() {
    std::unique_lock lock(mutex_);
    if (!idle_.empty()) {
      target::Executor* executor = idle_.back();
      idle_.pop_back();
      return executor;
    }
    lock.unlock();
    std::unique_ptr<target::Executor> opened = open_();
    lock.lock();
    return opened_.emplace_back(std::move(opened)).get();
  }

  Open open_;
  std::mutex mutex_;
  std::vector<target::Executor*> idle_;
  std::vector<std::unique_ptr<target::Executor>> opened_;
};

}  // namespace sil::reference
