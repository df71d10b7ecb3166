// All that the C++ which is translated from PTX needs. It is kept small, as every build reads it.
#pragma once

#include "floats.h"
#include "program.h"

namespace silpil_ptx {

using namespace silpil_cpu;

struct Triple {
  u32 x, y, z;
};

extern "C" {
// The worker sets these for the first thread of a sweep.
extern Triple threadIdx, blockIdx, blockDim, gridDim;
// NOLINTNEXTLINE(bugprone-reserved-identifier): the worker wraps the C library's.
[[noreturn]] void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;
}

// With copies of the worker's variables, which the compiler can keep in registers.
struct Thread : PtxThread {
  Triple index, block_index, block_size;
  // Within the grid: its own, and that of the thread that the sweep would run next.
  Address number, successor;
};

// `io` points to each result, and then to each parameter.
using Function = void(Thread& thread, void* const* io);

inline u32 rank_of(const Triple& index, const Triple& size) {
  return (index.z * size.y + index.y) * size.x + index.x;
}

inline Address from_shared_space(const Address* addresses, u32 address) {
  return addresses[address / kWindowBytes] + address % kWindowBytes - kWindowBytes / 2;
}

// Whether an aligned access lies within one of a function's own arrays, and so needs no hook.
template <unsigned kCount>
[[gnu::always_inline]] inline bool is_within(const LocalArray (&arrays)[kCount], Address offset,
                                             unsigned bytes) {
#pragma GCC unroll 8
  for (const LocalArray& array : arrays) {
    const Address inside = offset - array.offset;
    if (array.bytes >= bytes && inside <= array.bytes - bytes) return inside % bytes == 0;
  }
  return false;
}

// Keeps the thread's list of frames true, however its function returns.
class OpenFrame {
 public:
  OpenFrame(PtxThread& thread, u8* start, Listed<LocalArray> arrays)
      : thread_(thread), frame_{start, arrays, nullptr} {
    open_frame(thread, frame_);
  }
  OpenFrame(const OpenFrame&) = delete;
  OpenFrame& operator=(const OpenFrame&) = delete;
  ~OpenFrame() { thread_.frame = frame_.caller; }

 private:
  PtxThread& thread_;
  LocalFrame frame_;
};

template <unsigned kBytes, Plain kPlain>
[[gnu::always_inline]] inline void before_leased(const Thread& thread, Address address,
                                                 const Site* site, Lease& lease) {
  if (__builtin_expect(
          thread.number == lease.next && address - thread.number * kBytes == lease.base, true)) {
    lease.next = thread.successor;
  } else if (__builtin_expect(kPlain == Plain::kStore ||
                                  address - lease.free_start >= lease.free_addresses ||
                                  address % kBytes != 0,
                              false)) {
    before_unleased<kBytes, kPlain>(address, site, lease);
  }
}

template <Function kKernel>
void run_kernel(const void* parameters) {
  void* const io[] = {const_cast<void*>(parameters)};
  const long long step = sweep.step;
  Thread thread{{}, threadIdx, blockIdx, blockDim, sweep.thread, sweep.thread + step};
  for (;;) {
    thread_begins();
    kKernel(thread, io);
    if (thread.copies != nullptr) {
      // A copy, so that `thread` needs no address.
      PtxThread ending = thread;
      finish_copies(ending);
    }
    if (thread.number == sweep.last) return;
    static_cast<PtxThread&>(thread) = {};
    thread.index.x += step;
    sweep.thread = thread.number = thread.successor;
    thread.successor += step;
  }
}

}  // namespace silpil_ptx
