#pragma once

#include <deque>

#include "target-agent/cuda/device.h"
#include "target-agent/cuda/device_array.h"
#include "target-agent/cuda/given_stream.h"
#include "target-agent/cuda/meter.h"
#include "target-agent/cuda/run_queue.h"
#include "target-agent/worker/backend.h"

namespace sil::cuda {

// What a worker keeps on the GPU from test to test.
struct Gpu {
  Context context = open_context();
  ServiceKernels kernels;
  PinnedMemory pinned;
  Transfers transfers{kernels, pinned};
  Stopwatch stopwatch{kernels, transfers.stream()};
  std::optional<Meter> meter;
  std::optional<RunQueue> queue;
  std::optional<GivenStream> given_stream;
  // As in any real program, an entry that is timed finds the driver's pool of small buffers in use.
  // Otherwise each of its calls would pay for making that pool and destroying it.
  std::optional<DeviceMemory> small_buffer;
  // By argument.
  std::deque<DeviceArray> arrays;
  // Under a sanitizer, nothing of ours may hide a fault from it or give it one to report. Arrays
  // are plain, nothing is poisoned, delayed or checked, and no output is fetched.
  bool is_plain = false;
  std::deque<std::optional<PlainArray>> plain_arrays;

  // Gives the array operand with this index its place and contents for a run.
  Address stage(const worker::Call& call, std::size_t index) {
    const worker::Operand& operand = call.operands[index];
    if (is_plain || wire::needs_meter(call.run)) {
      if (plain_arrays.size() <= index) plain_arrays.resize(index + 1);
      std::optional<PlainArray>& array = plain_arrays[index];
      if (operand.carries_over) return array->address();
      if (array && !is_plain) {
        array->restore(operand);
      } else {
        array.emplace(operand, pinned, transfers.stream());
      }
      return array->address();
    }
    if (!operand.carries_over)
      arrays[index].stage(operand, call.run, is_guarded(call.run, index), transfers);
    return arrays[index].address();
  }

  // Null unless it is that which makes the run.
  Meter* meter_of(const v1::Run& run) { return wire::needs_meter(run) ? &meter.value() : nullptr; }

  void collect(const worker::Call& call, std::size_t index, v1::RunResult& result) {
    if (!is_plain) arrays[index].collect(call.operands[index], transfers, result);
  }
};

// The code of one test. A DriverError from run() is the fault of that code.
class Subject {
 public:
  virtual ~Subject() = default;
  [[nodiscard]] virtual v1::Loaded signatures() const = 0;
  virtual void run(const worker::Call& call, v1::RunResult& result) = 0;
  // Returns whether it has added the run to the queue.
  virtual bool enqueue(const worker::Call& /*call*/) { return false; }
  virtual std::optional<v1::Fault> explain_address(const void* /*address*/) { return std::nullopt; }
  virtual std::optional<v1::Fault> earlier_fault() { return std::nullopt; }
};

// Both throw worker::FaultError.
std::unique_ptr<Subject> load_kernel(Gpu& gpu, const v1::Load& request);
std::unique_ptr<Subject> load_entry(Gpu& gpu, const v1::Load& request);

inline v1::Fault cuda_error(int code, const std::string& message) {
  v1::Fault fault = wire::make_fault(v1::Fault::CUDA_ERROR, message);
  fault.set_cuda_error(code);
  return fault;
}

}  // namespace sil::cuda
