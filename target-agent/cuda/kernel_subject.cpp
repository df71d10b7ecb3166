#include <fmt/format.h>

#include <climits>

#include "target-agent/cuda/gpu.h"
#include "target-agent/cuda/kernel_module.h"
#include "target-agent/cuda/symbols.h"
#include "target-agent/worker/placement.h"

namespace sil::cuda {
namespace {

// Its events live as long as the process.
struct Stopwatch {
  Stopwatch() {
    check(driver().cuEventCreate(&start, 0), "make an event");
    check(driver().cuEventCreate(&stop, 0), "make an event");
  }
  Event start = nullptr;
  Event stop = nullptr;
};

class KernelSubject : public Subject {
 public:
  KernelSubject(Gpu& gpu, const v1::Load& request)
      : gpu_(gpu), module_(load_kernel_module(request)), kernel_(module_.kernel) {}

  [[nodiscard]] v1::Loaded signatures() const override { return module_.loaded; }

  void run(const worker::Call& call, v1::RunResult& result) override {
    static const Stopwatch stopwatch;
    Transfers& transfers = gpu_.transfers;
    std::vector<Address> addresses(call.operands.size());
    std::vector<void*> arguments;
    auto variable = module_.variables.begin();
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      const worker::Operand& operand = call.operands[i];
      if (operand.is_in(v1::Argument::SYMBOL)) {
        addresses[i] = *variable++;
        stage_symbol(addresses[i], operand, call.run, transfers.stream());
      } else if (operand.is_array()) {
        addresses[i] = gpu_.stage(call, i);
        arguments.push_back(&addresses[i]);
      } else {
        arguments.push_back(const_cast<std::byte*>(operand.input.data()));
      }
    }
    transfers.submit();
    if (!gpu_.is_plain && uses_shared_memory(call.launch)) {
      gpu_.kernels.poison_shared_memory(worker::leftover_poison(call.run), transfers.stream());
    }

    const bool timed = call.run.schedule() == v1::Run::NATURAL;
    if (timed) check(driver().cuEventRecord(stopwatch.start, transfers.stream()), "time a kernel");
    if (const Status status = launch(call.launch, arguments.data())) {
      check(driver().cuStreamSynchronize(transfers.stream()), "wait for the GPU");
      *result.add_faults() = cuda_error(status, why_refused(call.launch, status));
      return;
    }
    if (timed) check(driver().cuEventRecord(stopwatch.stop, transfers.stream()), "time a kernel");

    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      if (call.operands[i].is_in(v1::Argument::SYMBOL)) {
        collect_symbol(addresses[i], call.operands[i], transfers.stream(), result);
      } else if (call.operands[i].is_array()) {
        gpu_.collect(call, i, result);
      }
    }
    transfers.finish();
    float milliseconds = 0;
    if (timed) driver().cuEventElapsedTime(&milliseconds, stopwatch.start, stopwatch.stop);
    result.set_seconds(milliseconds / 1e3);
    result.set_completed(true);
  }

 private:
  [[nodiscard]] int kernel_attribute(KernelAttribute which) const {
    int value = 0;
    check(driver().cuFuncGetAttribute(&value, which, kernel_), "query the kernel");
    return value;
  }

  [[nodiscard]] bool uses_shared_memory(const v1::Launch& shape) const {
    return shape.shared_bytes() > 0 || kernel_attribute(kKernelStaticShared) > 0;
  }

  Status launch(const v1::Launch& shape, void** arguments) {
    for (int axis = 0; axis < 3; ++axis) {
      if (shape.grid(axis) > UINT_MAX || shape.block(axis) > UINT_MAX) return kInvalidValue;
    }
    if (shape.shared_bytes() > INT_MAX) return kInvalidValue;
    const auto shared = static_cast<int>(shape.shared_bytes());
    // Beyond 48 KiB a launcher has to ask first, and here we are the launcher.
    if (shared > 0 && shared > kernel_attribute(kKernelMaxDynamicShared)) {
      if (const Status status =
              driver().cuFuncSetAttribute(kernel_, kKernelMaxDynamicShared, shared)) {
        return status;
      }
    }
    return driver().cuLaunchKernel(kernel_, shape.grid(0), shape.grid(1), shape.grid(2),
                                   shape.block(0), shape.block(1), shape.block(2), shared,
                                   gpu_.transfers.stream(), arguments, nullptr);
  }

  [[nodiscard]] std::string why_refused(const v1::Launch& shape, Status status) const {
    return fmt::format(
        "the launch with grid ({}), block ({}) and {} bytes of dynamic shared memory was refused: "
        "{}; no size may be 0, and this kernel takes at most {} threads and {} bytes in a block, "
        "and "
        "({}, {}, {}) blocks",
        fmt::join(shape.grid(), ", "), fmt::join(shape.block(), ", "), shape.shared_bytes(),
        text_of(status), kernel_attribute(kKernelMaxThreads),
        attribute(kSharedPerBlockOptIn) - kernel_attribute(kKernelStaticShared),
        attribute(kMaxGridX), attribute(kMaxGridX + 1), attribute(kMaxGridX + 2));
  }

  Gpu& gpu_;
  KernelModule module_;
  Kernel kernel_;
};

}  // namespace

std::unique_ptr<Subject> load_kernel(Gpu& gpu, const v1::Load& request) {
  return std::make_unique<KernelSubject>(gpu, request);
}

}  // namespace sil::cuda
