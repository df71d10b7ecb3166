#pragma once

#include <deque>

#include "target-agent/cuda/device.h"
#include "target-agent/cuda/device_array.h"
#include "target-agent/worker/backend.h"

namespace sil::cuda {

// What a worker keeps on the GPU from test to test.
struct Gpu {
  Context context = open_context();
  ServiceKernels kernels;
  PinnedMemory pinned;
  Transfers transfers{kernels, pinned};
  // By argument.
  std::deque<DeviceArray> arrays;
};

// The code of one test. A DriverError from run() is the fault of that code.
class Subject {
 public:
  virtual ~Subject() = default;
  [[nodiscard]] virtual v1::Loaded signatures() const = 0;
  virtual void run(const worker::Call& call, v1::RunResult& result) = 0;
  virtual std::optional<v1::Fault> explain_address(const void* /*address*/) { return std::nullopt; }
  virtual std::optional<v1::Fault> earlier_fault() { return std::nullopt; }
};

// Both throw worker::FaultError.
std::unique_ptr<Subject> load_kernel(Gpu& gpu, const v1::Load& request);
std::unique_ptr<Subject> load_entry(Gpu& gpu, const v1::Load& request);

inline v1::Fault cuda_error(int code, const std::string& message) {
  v1::Fault fault = worker::make_fault(v1::Fault::CUDA_ERROR, message);
  fault.set_cuda_error(code);
  return fault;
}

}  // namespace sil::cuda
