#include <fmt/format.h>

#include <climits>

#include "target-agent/cuda/gpu.h"
#include "target-agent/cuda/kernel_arguments.h"
#include "target-agent/cuda/kernel_module.h"
#include "target-agent/cuda/staggered_kernels.h"
#include "target-agent/cuda/symbols.h"
#include "target-agent/worker/placement.h"

namespace sil::cuda {
namespace {

class KernelSubject : public Subject {
 public:
  KernelSubject(Gpu& gpu, const v1::Load& request)
      : gpu_(gpu), module_(load_kernel_module(request)), kernel_(module_.kernel) {
    *module_.loaded.mutable_stagger_table() = staggered_.table_for(module_.symbol);
  }

  [[nodiscard]] v1::Loaded signatures() const override { return module_.loaded; }

  void run(const worker::Call& call, v1::RunResult& result) override {
    Transfers& transfers = gpu_.transfers;
    staggered_.start_call(call.run, call.is_first, transfers.stream());
    std::vector<Address> addresses(call.operands.size());
    KernelArguments arguments;
    auto variable = module_.variables.begin();
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      const worker::Operand& operand = call.operands[i];
      if (operand.is_in(v1::Argument::SYMBOL)) {
        addresses[i] = *variable++;
        stage_symbol(addresses[i], operand, call.run, transfers.stream());
      } else if (operand.is_array()) {
        addresses[i] = gpu_.stage(call, i);
        arguments.add_array(operand, addresses[i]);
      } else {
        arguments.add_value(operand);
      }
    }
    transfers.submit();
    if (Meter* meter = gpu_.meter_of(call.run)) return measure(call, arguments, *meter, result);
    if (!gpu_.is_plain) poison_shared_memory(call);
    ++runs_awaited_;

    // No schedule disturbs a lone kernel, so a second run gives a second reading.
    const bool is_second =
        call.run.schedule() == v1::Run::REVERSED && call.is_first && call.is_last;
    const bool is_timed = (call.run.schedule() == v1::Run::NATURAL || is_second) &&
                          !gpu_.is_plain && !call.run.has_stagger();
    if (is_timed) gpu_.stopwatch.start();
    const Status status = launch(call, arguments.data());
    if (is_timed) gpu_.stopwatch.stop();
    if (status != kSuccess) return refuse(call.launch, status, result);

    for (std::size_t i = 0; i < call.operands.size() && wire::is_checked(call.run); ++i) {
      if (call.operands[i].is_in(v1::Argument::SYMBOL)) {
        collect_symbol(addresses[i], call.operands[i], transfers.stream(), result);
      } else if (call.operands[i].is_array()) {
        gpu_.collect(call, i, result);
      }
    }
    transfers.finish();
    staggered_.finish_call(transfers.stream(), result);
    if (is_timed) result.set_seconds(gpu_.stopwatch.seconds());
    if (is_timed && call.is_first && !is_second) *result.add_kernels() = use_in(call.launch);
    result.set_completed(true);
  }

  bool enqueue(const worker::Call& call) override {
    if (!can_enqueue(call)) return false;
    try {
      if (!gpu_.queue) gpu_.queue.emplace(gpu_.kernels, gpu_.transfers);
      return enqueue_in(*gpu_.queue, call);
    } catch (const DriverError&) {
      // It may be an earlier run's fault. If not, this one meets it again in run().
      return false;
    } catch (const std::bad_alloc&) {
      return false;
    }
  }

 private:
  // Setting up a queue costs as much as these, and a kernel's first runs may load its code.
  static constexpr unsigned kRunsBeforeQueuing = 6;
  static constexpr std::size_t kMostPadding = 16;

  // Nothing here may wait for the runs in the queue, as allocating and registering memory do: one
  // of them may hang. And what a kernel prints shows only at a wait, which must be its own.
  [[nodiscard]] bool can_enqueue(const worker::Call& call) const {
    if (runs_awaited_ < kRunsBeforeQueuing || module_.may_print || !module_.variables.empty() ||
        !call.run.guard_only().empty() || call.run.has_stagger() ||
        (gpu_.queue && gpu_.queue->is_full())) {
      return false;
    }
    std::size_t bytes = 0;
    for (const worker::Operand& operand : call.operands) {
      if (!operand.is_array()) continue;
      if (gpu_.queue && !gpu_.queue->is_empty() && !has_memory_for(operand)) return false;
      bytes += operand.bytes + 2 * worker::kCanaryBytes + kMostPadding;
    }
    return bytes <= RunQueue::kEvidenceBytes;
  }

  [[nodiscard]] bool has_memory_for(const worker::Operand& operand) const {
    const std::deque<DeviceArray>& arrays = gpu_.queue->arrays();
    return operand.index < arrays.size() &&
           arrays[operand.index].has_room_for(operand.slice_bytes + operand.bytes) &&
           gpu_.pinned.has_mapped(operand.input) && gpu_.pinned.has_mapped(operand.output);
  }

  bool enqueue_in(RunQueue& queue, const worker::Call& call) {
    RunQueue::Slot& slot = queue.vacant();
    std::deque<DeviceArray>& arrays = queue.arrays();
    if (arrays.size() < call.operands.size()) arrays.resize(call.operands.size());
    std::vector<Address> addresses(call.operands.size());
    KernelArguments arguments;
    for (const worker::Operand& operand : call.operands) {
      if (!operand.is_array()) {
        arguments.add_value(operand);
        continue;
      }
      DeviceArray& array = arrays[operand.index];
      array.stage(operand, call.run, true, slot.transfers);
      arguments.add_array(operand, addresses[operand.index] = array.address());
    }
    queue.submit_staging();
    poison_shared_memory(call);
    slot.is_timed = call.run.schedule() == v1::Run::NATURAL;
    if (slot.is_timed) slot.stopwatch.start();
    const Status status = launch(call, arguments.data());
    if (slot.is_timed) slot.stopwatch.stop();
    if (status != kSuccess) return false;
    for (const worker::Operand& operand : call.operands) {
      if (operand.is_array()) arrays[operand.index].collect(operand, slot.transfers, slot.result);
    }
    if (slot.is_timed) *slot.result.add_kernels() = use_in(call.launch);
    queue.push();
    return true;
  }

  void poison_shared_memory(const worker::Call& call) const {
    if (call.launch.shared_bytes() > 0 || static_shared_ > 0)
      gpu_.kernels.poison_shared_memory(worker::leftover_poison(call.run), gpu_.transfers.stream());
  }

  void measure(const worker::Call& call, KernelArguments& arguments, Meter& meter,
               v1::RunResult& result) {
    meter.prepare_call(call.run);
    meter.call_starts();
    const Status status = launch(call, arguments.data());
    meter.call_returned();
    if (status != kSuccess) return refuse(call.launch, status, result);
    gpu_.transfers.finish();
    meter.call_finished();
    // The meter may have a better reading. The stopwatch has at least timed the warm-up.
    result.set_seconds(gpu_.stopwatch.seconds());
    result.set_completed(true);
  }

  void refuse(const v1::Launch& shape, Status status, v1::RunResult& result) const {
    check(driver().cuStreamSynchronize(gpu_.transfers.stream()), "wait for the GPU");
    *result.add_faults() = cuda_error(status, why_refused(shape, status));
  }

  [[nodiscard]] v1::KernelUse use_in(const v1::Launch& shape) const {
    v1::KernelUse use = kernel_use(shape.block(0) * shape.block(1) * shape.block(2), registers_,
                                   local_bytes_, static_shared_ + shape.shared_bytes());
    if (local_bytes_ > 0) use.set_symbol(module_.symbol);
    return use;
  }

  [[nodiscard]] int kernel_attribute(KernelAttribute which) const {
    int value = 0;
    check(driver().cuFuncGetAttribute(&value, which, kernel_), "query the kernel");
    return value;
  }

  Status launch(const worker::Call& call, void** arguments) {
    const v1::Launch& shape = call.launch;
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
    Stream stream = gpu_.transfers.stream();
    const auto start = [&](Kernel kernel) {
      return driver().cuLaunchKernel(kernel, shape.grid(0), shape.grid(1), shape.grid(2),
                                     shape.block(0), shape.block(1), shape.block(2), shared, stream,
                                     arguments, nullptr);
    };
    const auto locate = [&](const std::string& variable) {
      Address address = 0;
      std::size_t bytes = 0;
      driver().cuModuleGetGlobal(&address, &bytes, module_.module.get(), variable.c_str());
      return address;
    };
    return call.run.has_stagger() && staggered_.launch({module_.symbol, 0, shape.shared_bytes(),
                                                        stream, locate, start})
               ? kSuccess
               : start(kernel_);
  }

  [[nodiscard]] std::string why_refused(const v1::Launch& shape, Status status) const {
    return fmt::format(
        "the launch with grid ({}), block ({}) and {} bytes of dynamic shared memory was refused: "
        "{}; no size may be 0, and this kernel takes at most {} threads and {} bytes in a block, "
        "and "
        "({}, {}, {}) blocks",
        fmt::join(shape.grid(), ", "), fmt::join(shape.block(), ", "), shape.shared_bytes(),
        text_of(status), kernel_attribute(kKernelMaxThreads),
        attribute(kSharedPerBlockOptIn) - static_shared_, attribute(kMaxGridX),
        attribute(kMaxGridX + 1), attribute(kMaxGridX + 2));
  }

  Gpu& gpu_;
  KernelModule module_;
  Kernel kernel_;
  StaggeredKernels staggered_{std::move(module_.staggered)};
  int registers_ = kernel_attribute(kKernelRegisters);
  int local_bytes_ = kernel_attribute(kKernelLocalBytes);
  int static_shared_ = kernel_attribute(kKernelStaticShared);
  std::uint64_t runs_awaited_ = 0;
};

}  // namespace

std::unique_ptr<Subject> load_kernel(Gpu& gpu, const v1::Load& request) {
  return std::make_unique<KernelSubject>(gpu, request);
}

}  // namespace sil::cuda
