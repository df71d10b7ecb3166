#pragma once

#include <condition_variable>
#include <mutex>

#include "host/plan/case.h"
#include "host/suite/test.h"
#include "host/target/machine.h"

namespace sil::schedule {

// The share of memory that the largest of `cases` needs, here or on `machine`, whichever
// is tighter, or all of it if the test must run alone. Throws target::TestStopped (out-of-memory)
// if it does not fit at all, with the limit that it exceeds.
double memory_share(const suite::Test& test, const std::vector<plan::Case>& cases,
                    const target::Machine& machine);

// Keeps large tests from running at the same time, on whichever targets. Thread-safe.
class MemoryBudget {
 public:
  static MemoryBudget& of_this_process();

  class Lease {
   public:
    // Waits until there is room.
    Lease(MemoryBudget& budget, double share);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

   private:
    MemoryBudget& budget_;
    int percent_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable released_;
  int free_percent_ = 100;
};

}  // namespace sil::schedule
