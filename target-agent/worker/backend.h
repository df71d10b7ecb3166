#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/numbers/element_type.h"
#include "proto/sil/worker.pb.h"
#include "proto/wire/arguments.h"
#include "proto/wire/faults.h"
#include "target-agent/worker/sampling.h"

namespace sil::worker {

// An argument of one run, with its offsets checked and resolved.
struct Operand {
  const v1::Argument& argument;
  ElementType type;
  // Of the array or value, in `type`.
  std::size_t bytes;
  // A VALUE, or the contents of an IN or INOUT array. Never to be written or shown to user code.
  std::span<const std::byte> input;
  // Where an OUT, INOUT or RESULT argument is to be stored, if the run has outputs.
  std::span<std::byte> output;
  // It stays as the last step left it, and has no `input`.
  bool carries_over = false;
  // If the output turns out to be this, it need not be stored; see note_repeat().
  std::span<const std::byte> earlier_output;
  unsigned index = 0;
  // An array starts so many bytes after its place, as a slice does.
  std::size_t slice_bytes = 0;

  [[nodiscard]] v1::Argument::Role role() const { return argument.role(); }
  [[nodiscard]] bool is_array() const { return wire::is_array(argument); }
  [[nodiscard]] bool is_in(v1::Argument::Memory memory) const {
    return is_array() && argument.memory() == memory;
  }
  void note_repeat(v1::RunResult& result) const { result.add_repeated_outputs(index); }
};

// One step of a run.
struct Call {
  std::vector<Operand> operands;
  const v1::Launch& launch;
  const v1::Run& run;
  bool is_first = true;
  bool is_last = true;

  [[nodiscard]] bool needs_init() const { return is_first && !run.resumes(); }
  [[nodiscard]] bool needs_terminate() const { return is_last && !run.stays_open(); }
};

// Ends a load or a run with one fault; the worker lives on.
struct FaultError : std::exception {
  explicit FaultError(v1::Fault cause) : fault(std::move(cause)) {}
  v1::Fault fault;
};

// One way to run the user's code: on the GPU, on the CPU target, or as a reference. It is all that
// the three workers do not share.
//
// A worker's main() makes one and passes it to serve(), which speaks the protocol and loops over
// the steps. It calls hello() once, load() for each build, and run() for each call of the function.
//
// The user's code runs in the same process, and may crash, exit or hang in load() or run(). So what
// it does wrong is a fault in the result, and nothing may rely on a destructor being run.
// std::bad_alloc from either is reported as OUT_OF_MEMORY.
class Backend {
 public:
  virtual ~Backend() = default;

  // Called first. It should be quick: builds wait for it.
  virtual v1::Hello hello() = 0;

  // Slow preparation, which overlaps with the builds.
  virtual void warm_up() {}

  // `memory` is the shared memory that operands lie in. It stays mapped until a later load()
  // with other memory has returned.
  virtual v1::Loaded load(const v1::Load& request, std::span<std::byte> memory) = 0;

  // Setting `worker_lost` in the result ends the worker once the result is sent.
  virtual v1::RunResult run(const Call& call) = 0;

  // May start a run without waiting for it. The calls of run() that follow are for the runs that
  // were started, in order. False if it can't yet, or not this one.
  virtual bool start_ahead(const Call& /*call*/) { return false; }

  // Whether the next call of run() is for such a run, and can't hang any more.
  [[nodiscard]] virtual bool is_next_done() const { return false; }

  // Makes a run that needs a meter. `repeat` calls run(). Only a GPU's times are worth long
  // sampling.
  virtual void measure(const v1::Run& /*run*/, const Repeat& repeat, v1::RunResult& result) {
    worker::warm_up(repeat);
    take_samples(repeat, {}, std::chrono::milliseconds(50),
                 *result.mutable_samples()->mutable_calls());
  }

  // Called before an orderly end, for a tool's sake.
  virtual void finish() {}

  // Asked first, from a signal handler, after a segmentation fault. True means that the backend had
  // closed this address itself and has opened it, so that the access can be tried again.
  virtual bool reopens(const void* /*address*/) { return false; }

  // Asked, from a signal handler, about the address of a segmentation fault.
  virtual std::optional<v1::Fault> explain_address(const void* /*address*/) { return std::nullopt; }

  // Asked when the user's code calls exit() or throws: a CUDA error that came before, if any.
  virtual std::optional<v1::Fault> earlier_fault() { return std::nullopt; }

  // Asked then too, and after a crash: the tentative faults so far, which may explain it.
  virtual std::vector<v1::Fault> suspicions() { return {}; }
};

// A worker's main loop. It never returns.
[[noreturn]] void serve(Backend& backend);

// Answers the current load or run with `faults` and ends the worker. Any thread may call it.
[[noreturn]] void abandon(const std::vector<v1::Fault>& faults);

// The same for a lack of memory. `what` reads "no memory is left for x".
[[noreturn]] void abandon_for_memory(const char* what);

}  // namespace sil::worker
