// What the user's compiled code calls in the worker, beside the CUDA runtime API. The worker
// exports this whole namespace. Nothing here throws.
#pragma once

#include <stddef.h>

namespace silpil_cpu {

// A place in the user's source. As a default argument, here() is the place of the call.
struct Site {
  const char* file;
  unsigned line;
};
constexpr Site here(const char* file = __builtin_FILE(), unsigned line = __builtin_LINE()) {
  return Site{file, line};
}

// Ends the run as `unsupported`.
[[noreturn]] void unsupported(const char* construct, Site site = here());

// Ends the kernel with a CUDA error.
[[noreturn]] void trap(Site site);

struct BarrierVotes {
  unsigned arrived;
  unsigned in_favour;
};
// Waits for every thread of the block that has not exited.
BarrierVotes block_barrier(bool vote, Site site);
void grid_barrier(Site site);
bool launch_is_cooperative();

enum class WarpOperation : unsigned char {
  kSync,
  kShuffle,
  kBallot,
  kAll,
  kMatchAny,
  kMatchAll,
  kAdd,
  kMin,
  kMax,
  kAnd,
  kOr,
  kXor,
  // For the worker's own use.
  kGather,
};
// Waits for every lane of `mask` that has not exited, and combines their values. kMin and kMax
// compare them as signed. `source` is the lane that a shuffle reads.
unsigned long long warp_collective(WarpOperation operation, unsigned mask, unsigned long long value,
                                   unsigned source, Site site);
// The lanes that come to the same site, once all others of the warp have stopped elsewhere.
unsigned converged_lanes(Site site);
unsigned lane_index();

enum class Scope : unsigned char { kBlock, kDevice, kSystem };
// Checks the access. An exchange is the one atomic whose result does not depend on the old value.
void before_atomic(const void* address, unsigned bytes, bool is_exchange);
// These may let other threads run, so that a loop which waits for one of them ends.
void after_atomic(const void* address, unsigned bytes, bool changed, Scope scope);
void fence(Scope scope);
void pause();
long long clock_ticks();

// One __shared__ variable. It has one address, and holds the data of whichever block is running.
struct SharedVariable;
// A variable that is declared outside any function is part of every block.
SharedVariable* declare_shared(const char* name, size_t bytes, size_t element_bytes,
                               bool in_function);
void* shared_address(SharedVariable* variable);
// A thread has come to the declaration, so the running kernel has this variable.
void use_shared(SharedVariable* variable);
void* dynamic_shared_address();

// Tells the size of a __device__, __constant__ or __managed__ variable. Returns `address`.
const void* declare_symbol(const volatile void* address, size_t bytes);

// Where a debugger stops, since it can't name the templates around a kernel's body.
inline void thread_begins() {}

// A __global__ function with its arguments bound.
struct KernelCall {
  const char* name;
  // From __launch_bounds__, else 0.
  unsigned max_threads;
  // Does one thread's work. It leaves the closure unchanged.
  void (*run_thread)(const void* closure);
  const void* closure;
  size_t closure_bytes;
  // Only in a build without detectors: runs a block's threads in a plain loop, each row up to
  // `sweep_width`. The worker sets that to 0 to end the loop with the running thread.
  void (*sweep_block)(const void* closure);
};
extern unsigned sweep_width;

// The closure of the running kernel, if it fits. What is constant is read without a hook.
struct SmallClosure {
  alignas(64) unsigned char bytes[256];
};
extern const SmallClosure running_closure __asm__("silpil_running_closure");

// Queues a copy of `call` with the innermost launch configuration. The __global__ function must
// call it directly, since the return address tells which kernel that is.
void submit_kernel(const KernelCall& call);

}  // namespace silpil_cpu
