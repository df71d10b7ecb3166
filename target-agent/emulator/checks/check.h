#pragma once

#include <cstdint>
#include <string>

#include "proto/sil/run.pb.h"
#include "target-agent/emulator/checks/memory_access.h"
#include "target-agent/emulator/checks/ordering.h"
#include "target-agent/emulator/include/silpil_cpu/hooks.h"
#include "target-agent/emulator/include/vector_types.h"
#include "target-agent/emulator/memory/address_space.h"
#include "target-agent/emulator/memory/footprint.h"

namespace sil::emulator {

// What a check may ask of the launch that it watches, and the ways to report a fault.
class RunningKernel {
 public:
  [[nodiscard]] virtual const char* name() const = 0;
  // The running thread: "thread (1, 0, 0) of block (2, 0, 0) of saxpy".
  [[nodiscard]] virtual std::string describe_thread() const = 0;
  // "thread (1, 0, 0) of block (2, 0, 0)", for a thread's number within the grid.
  [[nodiscard]] virtual std::string describe_thread(std::uint32_t number) const = 0;

  // Ends the kernel, as a GPU would. No destructor on the running thread's stack is run.
  [[noreturn]] virtual void fail(v1::Fault fault) = 0;
  // Fails the run, but lets the kernel go on. Only the first fault of each kind is kept.
  virtual void report(v1::Fault fault) = 0;
  // The same for what correct code may do too. It is shown only if the case fails in another way.
  virtual void suspect(v1::Fault fault) = 0;
  // Whether the test waives it. A check that stops at its first fault must then go on.
  virtual bool waives(const v1::Fault& /*fault*/) { return false; }

 protected:
  ~RunningKernel() = default;
};

// A thread at a block's barrier.
struct Arrival {
  uint3 thread;
  silpil_cpu::Site site;
};

// One lane's part in a shuffle, a vote or another function of a warp.
struct WarpCall {
  silpil_cpu::WarpOperation operation;
  unsigned lane;
  Lanes mask;
  // The lane that a shuffle reads.
  unsigned source;
  silpil_cpu::Site site;
};

// One kind of fault that the CPU target looks for while a kernel runs. The scheduler and the hooks
// only announce what threads do, so a check works behind any front end.
//
// A check is a final class with a `kName`, which results list among the checks that ran. It
// overrides the events that concern it, and is named in all_checks.h. Each launch makes a new one.
// The list knows its type, so an event is a direct call, and costs nothing unless it is overridden.
//
// A fault's source line takes a run of addr2line, so describe only the first fault of a launch. A
// build without detectors announces no access and no fence.
class Check {
 public:
  explicit Check(RunningKernel& kernel) : kernel_(kernel) {}
  Check(const Check&) = delete;
  Check& operator=(const Check&) = delete;

  // Thread `rank` of the block runs from now on. One that announces nothing may be left out.
  virtual void on_thread_switch(BlockOrder& /*block*/, unsigned /*rank*/) {}
  // The writes that were announced so far are in memory, and no other has yet replaced them.
  virtual void on_writes_done() {}

  // An access within a region. Those to a thread's stack or to an unchecked region are left out,
  // and so are reads of `in` arrays.
  virtual void on_access(Region& /*region*/, const MemoryAccess& /*access*/) {}
  // The fast path of on_access(), for a plain load or store of 1 to 16 bytes. True means that the
  // check has done with it. If any check says false, all get on_access() too, which must be
  // harmless after this. A check with on_access() but without this makes every access take the slow
  // path.
  virtual bool try_plain_access(Region& /*region*/, const MemoryAccess& /*access*/) {
    return false;
  }
  // Faster still: whether these accesses would all be of no concern, if nothing else touched their
  // page. If all checks agree, those that are made come to on_stride() later, and not one by one.
  virtual bool allows_stride(Region& /*region*/, const Stride& /*stride*/) { return false; }
  virtual void on_stride(Region& /*region*/, const Stride& /*stride*/) {}
  // After on_access(), for a load that goes through a cache which writes don't update.
  virtual void on_read_only_load(const Region& /*region*/, const MemoryAccess& /*access*/) {}
  // The last write to these bytes is an asynchronous copy. It is kUnderWay, or counts as made at
  // `time`.
  virtual void on_write_dated(const Region& /*region*/, const void* /*address*/,
                              std::size_t /*bytes*/, Time /*time*/) {}
  // It starts in `region` and ends beyond it, or if that is null, it starts in none.
  virtual void on_stray_access(const AddressSpace& /*space*/, const Region* /*region*/,
                               const MemoryAccess& /*access*/) {}
  // It starts in an argument that lies in host memory.
  virtual void on_host_access(const Region& /*array*/, const MemoryAccess& /*access*/) {}
  // The address of the next access is no multiple of the alignment that its type needs.
  virtual void on_misaligned_access(const Region& /*region*/, const void* /*address*/,
                                    std::size_t /*alignment*/, const void* /*code*/) {}

  virtual void on_fence(silpil_cpu::Scope /*scope*/) {}
  // `first` is the thread that has waited longest, which may be the arriving one.
  virtual void on_block_barrier(const Arrival& /*arriving*/, const Arrival& /*first*/) {}
  // All blocks have met. No thread is running, so this one must not call fail().
  virtual void on_grid_barrier() {}
  // Before the lane waits for the others.
  virtual void on_warp_call(const WarpCall& /*call*/) {}
  // A shuffle has ended, and its source took no part in it.
  virtual void on_absent_source(const WarpCall& /*call*/) {}

  // This process runs one of `parts` shares of the blocks that are left. What it does counts only
  // if no check reports anything, and no share has written what another has touched.
  virtual void on_split(unsigned /*parts*/) {}
  // What this share has touched, if the check keeps that.
  virtual void add_footprint(const Region& /*region*/, Footprint& /*footprint*/) {}

 protected:
  ~Check() = default;

  RunningKernel& kernel_;
};

}  // namespace sil::emulator
