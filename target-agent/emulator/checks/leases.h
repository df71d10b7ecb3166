#pragma once

#include <vector>

#include "target-agent/emulator/checks/all_checks.h"
#include "target-agent/emulator/include/silpil_cpu/ptx/program.h"

namespace sil::emulator {

// Lets instructions of translated code make their most common accesses without a call.
//
// Where each thread takes the element after the last one's, the checks are asked once for a whole
// page of the array, and told afterwards how far the threads came. Any other access to that page
// must close its leases first, so the checks find what they would have found one by one.
class Leases {
 public:
  explicit Leases(AllChecks& checks) : checks_(checks) {}
  Leases(const Leases&) = delete;
  Leases& operator=(const Leases&) = delete;
  // All must have been closed.
  ~Leases();

  // Until the launch ends, it may read `bytes` anywhere in `region`.
  void free_reads(silpil_cpu::Lease& lease, const Region& region, std::size_t bytes);
  // From this read to the end of an array whose reads concern no check.
  void stride_through_input(silpil_cpu::Lease& lease, const Region& region,
                            const MemoryAccess& access);

  // Whether it is the first element of a page, in the direction of the sweep.
  static bool enters_page(const Region& region, const MemoryAccess& access) {
    const std::size_t passed = silpil_cpu::sweep.step > 0 ? 0 : access.bytes;
    return (region.offset_of(access.address) + passed) % Region::kPageBytes == 0;
  }
  // For such an access by the running thread. True if the lease is open, and has counted it.
  bool open(silpil_cpu::Lease& lease, Region& region, const MemoryAccess& access,
            bool is_read_only);

  // Before a sweep goes on: closes those that have run out, and ends it where the next one will.
  void fit_sweep();

  void close(const silpil_cpu::Lease& lease);
  // Those on the pages that hold these bytes.
  void close_near(const Region& region, const void* address, std::size_t bytes);
  void close_all();

 private:
  struct Open {
    silpil_cpu::Lease* lease;
    // The number of the first thread that may not have it.
    silpil_cpu::Address end;
    // Null for an input, which needs no more.
    Region* region = nullptr;
    std::size_t page = 0;
    // Of the page, as if all its threads came.
    Stride whole{};
  };

  // The running thread makes `access`.
  void grant(const Open& open, const MemoryAccess& access);
  static void end_sweep_before(silpil_cpu::Address thread);
  template <class Choose>
  void close_if(const Choose& is_chosen);

  AllChecks& checks_;
  std::vector<Open> open_;
  std::vector<silpil_cpu::Lease*> with_free_reads_;
};

}  // namespace sil::emulator
