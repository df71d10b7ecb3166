// The worker of the CPU target.
#include <execinfo.h>
#include <fmt/core.h>
#include <sys/utsname.h>

#include <array>
#include <chrono>
#include <climits>

#include "proto/wire/waivers.h"
#include "target-agent/emulator/checks/all_checks.h"
#include "target-agent/emulator/checks/branch_log.h"
#include "target-agent/emulator/checks/omissions.h"
#include "target-agent/emulator/device.h"
#include "target-agent/emulator/given_stream.h"
#include "target-agent/emulator/include/silpil_cpu/launch.h"
#include "target-agent/emulator/schedule/grid.h"
#include "target-agent/worker/channel.h"
#include "target-agent/worker/frame.h"
#include "target-agent/worker/holdings.h"
#include "target-agent/worker/kernel_signature.h"
#include "target-agent/worker/shared_object.h"
#include "target-agent/worker/source_lines.h"

namespace sil::emulator {
namespace {

using silpil_cpu::PtxKernel;
using worker::Operand;

// Of a kernel that came as PTX, with no source.
v1::Signature signature_of(const PtxKernel& kernel) {
  std::vector<worker::DeclaredParameter> parameters;
  for (const silpil_cpu::PtxParameter& each : kernel.parameters)
    parameters.push_back({each.kind, each.bytes});
  return worker::kernel_signature(kernel.symbol, parameters, kernel.required_block[0] != 0);
}

// When an array's contents are taken: as they stand on return, once the stream that the function
// was given has run, or once all work has.
enum class Moment { on_return, after_stream, at_rest };

Moment moment_of(const Operand& operand) {
  if (operand.is_in(v1::Argument::HOST)) return Moment::on_return;
  return operand.is_in(v1::Argument::PINNED) ? Moment::after_stream : Moment::at_rest;
}

Space space_of(const Operand& operand) {
  if (operand.is_in(v1::Argument::PINNED)) return Space::kPinned;
  return operand.is_in(v1::Argument::MANAGED) ? Space::kManaged : Space::kDevice;
}

// `bytes` are the operand's, freshly staged.
Region region_of(const Operand& operand, std::span<std::byte> bytes) {
  const bool is_input = operand.role() == v1::Argument::IN;
  Region region{bytes, operand.argument.name(), operand.type,
                is_input ? Region::Kind::kInput : Region::Kind::kGlobal, true};
  // The host writes the other spaces unseen.
  if (operand.input.empty() && !bytes.empty() && operand.is_in(v1::Argument::DEVICE))
    region.mark_unset(std::to_integer<std::uint8_t>(bytes[0]));
  return region;
}

// Sizes that don't fit become ones that no launch accepts.
dim3 dimensions(const google::protobuf::RepeatedField<std::uint64_t>& sizes) {
  const auto along = [&](int axis) {
    return axis < sizes.size()
               ? static_cast<unsigned>(std::min<std::uint64_t>(sizes[axis], UINT_MAX))
               : 1U;
  };
  return {along(0), along(1), along(2)};
}

// The user's other threads may be calling the API meanwhile.
class RaisedFence {
 public:
  RaisedFence(Device& state, bool is_wanted) : state_(state) {
    const std::lock_guard lock(state.mutex);
    if (is_wanted) state.memory.fence.raise();
  }
  RaisedFence(const RaisedFence&) = delete;
  RaisedFence& operator=(const RaisedFence&) = delete;
  ~RaisedFence() {
    const std::lock_guard lock(state_.mutex);
    state_.memory.fence.lower();
  }

 private:
  Device& state_;
};

// Only from the handler of the segmentation fault.
v1::Fault trespass_at(Device& state, const void* address) {
  const Allocation* allocation = state.memory.find(address);
  std::string what = "memory beside a device or managed array";
  if (allocation != nullptr) {
    what = allocation->region.element_at(address) +
           (allocation->space == Space::kDevice
                ? ", which is device memory"
                : fmt::format(" while a kernel may be running; on sm_{} the host must first wait "
                              "for every kernel, whichever managed memory that uses",
                              state.architecture()));
  }
  v1::Fault fault = wire::make_fault(v1::Fault::CRASH, "host code accessed " + what);
  if (allocation != nullptr && allocation->region.is_argument)
    fault.set_argument(allocation->region.name);
  std::array<void*, 16> calls{};
  ::backtrace(calls.data(), calls.size());
  const worker::CodeLine line = worker::users_line_in(calls);
  if (line.number != 0) add_line(fault, {line.file.c_str(), line.number});
  return fault;
}

class CpuBackend final : public worker::Backend {
 public:
  v1::Hello hello() override {
    utsname machine{};
    ::uname(&machine);
    v1::Hello hello;
    v1::Device& description = *hello.mutable_device();
    description.set_kind(v1::Device::CPU);
    description.set_name("CPU emulation");
    description.set_architecture(machine.machine);
    description.set_memory_bytes(device_memory_bytes());
    for (const char* check :
         {"canaries", "guard-pages", "poison", "late-streams", "deadlocks", "leaks"})
      description.add_checks(check);
    for (const char* check : AllChecks::kNames) description.add_checks(check);
    return hello;
  }

  v1::Loaded load(const v1::Load& request, std::span<std::byte> /*memory*/) override {
    cudaDeviceReset();
    worker::holdings().restart();
    state_.faults.clear();
    state_.suspicions.clear();
    state_.waived.clear();
    state_.program.reset();
    state_.unsplittable.clear();
    state_.jetson = nullptr;
    state_.streams.set_default_per_thread(false);
    state_.shared.forget_variables();
    state_.grants_all_shared_memory = is_kernel_ = request.is_kernel();
    last_error() = cudaSuccess;
    v1::Loaded loaded = object_.emplace(request).signatures();
    if (const void* architecture = object_->symbol("sil_jetson"))
      state_.jetson = jetson_with(*static_cast<const unsigned*>(architecture));
    *loaded.mutable_branch_table() = BranchLog::get().load(object_->symbol("sil_branch_table"));
    const void* kernel = object_->symbol(fmt::format("sil_ptx_{}", request.selection().function()));
    if (kernel != nullptr)
      *loaded.mutable_signatures(0) = signature_of(**static_cast<const PtxKernel* const*>(kernel));
    return loaded;
  }

  v1::RunResult run(const worker::Call& call) override {
    state_.run = call.run;
    state_.streams.set_reversed(call.run.schedule() == v1::Run::REVERSED);
    state_.memory.begin_run();
    state_.repeats.forget();
    if (call.is_first) BranchLog::get().begin(call.run);
    worker::Frame frame(call, object_->function());
    stage_arrays(call, frame);
    if (call.needs_init()) object_->call_init();
    const bool has_stream = stage_the_rest(call, frame);
    if (has_stream) stream_.start_call(call, placed_);
    v1::RunResult result;
    if (!is_kernel_) worker::holdings().start_call(call.run);
    const auto start = std::chrono::steady_clock::now();
    invoke(call, frame, result);
    collect(call, Moment::on_return, result);
    if (has_stream) stream_.finish(call, placed_);
    collect(call, Moment::after_stream, result);
    cudaDeviceSynchronize();
    result.set_seconds(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (!is_kernel_) worker::holdings().finish_call(result);
    if (has_stream) stream_.report_late_writes(call, placed_);
    collect(call, Moment::at_rest, result);
    frame.store_result();
    if (call.needs_terminate()) {
      object_->call_terminate();
      cudaDeviceSynchronize();
    }
    if (wire::is_checked(call.run)) state_.report(state_.memory.check_canaries());
    result.set_completed(!earlier_fault() && state_.sticky_error == cudaSuccess);
    result.set_worker_lost(state_.sticky_error != cudaSuccess);
    for (const v1::Fault& fault : std::exchange(state_.faults, {})) *result.add_faults() = fault;
    for (const v1::Fault& fault : std::exchange(state_.suspicions, {}))
      *result.add_faults() = fault;
    for (const unsigned waiver : std::exchange(state_.waived, {})) result.add_waived(waiver);
    report_omissions(result);
    BranchLog::get().report(result);
    return result;
  }

  bool reopens(const void* address) override { return state_.memory.fence.reopens(address); }

  std::optional<v1::Fault> explain_address(const void* address) override {
    if (state_.memory.fence.has_closed(address)) return trespass_at(state_, address);
    std::optional<v1::Fault> fault = state_.memory.explain_address(address);
    if (!fault) fault = state_.shared.explain_address(address);
    for (const worker::HostArray& array : arrays_) {
      if (!fault) fault = array.explain_address(address);
    }
    const Grid* grid = Grid::running();
    if (grid == nullptr) return fault;
    if (!fault && address == nullptr) {
      // x86 gives no address for a misaligned vector.
      return cuda_fault(cudaErrorIllegalAddress,
                        grid->describe_thread() + " used a null, wild or misaligned pointer");
    }
    if (!fault)
      return cuda_fault(
          cudaErrorIllegalAddress,
          fmt::format("{} accessed {}, which is not allocated", grid->describe_thread(), address));
    fault->mutable_message()->append(", in " + grid->describe_thread());
    return fault;
  }

  std::optional<v1::Fault> earlier_fault() override {
    for (const v1::Fault& fault : state_.faults) {
      if (fault.kind() == v1::Fault::CUDA_ERROR || state_.sticky_error != cudaSuccess) return fault;
    }
    return std::nullopt;
  }

  std::vector<v1::Fault> suspicions() override { return state_.suspicions; }

 private:
  void stage_arrays(const worker::Call& call, worker::Frame& frame) {
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      const bool stays = !call.is_first && call.operands[i].carries_over;
      if (!stays) state_.memory.release(arrays_[i].bytes().data());
    }
    state_.host_arguments.clear();
    arrays_.resize(call.operands.size());
    placed_.assign(call.operands.size(), {});
    v1::Run aligned = call.run;
    aligned.clear_alignment();
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      const Operand& operand = call.operands[i];
      if (!operand.is_array() || operand.is_in(v1::Argument::SYMBOL)) continue;
      const bool is_pageable = operand.is_in(v1::Argument::HOST);
      // Only a kernel's accesses are checked exactly, with no need for unmapped pages.
      arrays_[i].set_padded(!is_pageable && wire::waives(call.run, v1::Fault::OUT_OF_BOUNDS));
      const std::span<std::byte> bytes = placed_[i] =
          arrays_[i].stage(operand, is_pageable ? call.run : aligned);
      if (is_pageable) {
        state_.host_arguments.push_back({bytes, operand.argument.name(), operand.type});
      } else if (!operand.carries_over) {
        state_.memory.adopt_argument(region_of(operand, bytes), space_of(operand), arrays_[i]);
      }
      frame.point(i, bytes.data());
    }
  }

  // After `init`, which may set symbols too, or reset the device. Returns whether it is given a
  // stream.
  bool stage_the_rest(const worker::Call& call, worker::Frame& frame) {
    bool has_stream = false;
    std::size_t variable = 0;
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      const Operand& operand = call.operands[i];
      if (operand.role() == v1::Argument::STREAM) {
        frame.point(i, stream_.handle());
        has_stream = true;
      }
      if (!operand.is_in(v1::Argument::SYMBOL)) continue;
      cudaDeviceSynchronize();
      placed_[i] = {static_cast<std::byte*>(object_->locate(variable++, operand)), operand.bytes};
      worker::fill(placed_[i], operand, call.run);
    }
    return has_stream;
  }

  void invoke(const worker::Call& call, worker::Frame& frame, v1::RunResult& result) {
    const v1::Launch& shape = call.launch;
    // A __global__ function queues itself for every thread of the launch that is open.
    std::optional<silpil_cpu::Launch> launch;
    if (is_kernel_)
      launch.emplace(dimensions(shape.grid()), dimensions(shape.block()), shape.shared_bytes());
    {
      // A debugger would stop at each of the fence's signals.
      const bool is_fenced = !is_kernel_ && wire::is_checked(call.run) && !is_debugged_;
      const RaisedFence fence(state_, is_fenced);
      frame.invoke(result);
    }
    // A capture that was left open must not swallow our own calls.
    state_.captures.clear();
    const auto status = static_cast<cudaError_t>(frame.returned_error());
    if (status != cudaSuccess && state_.sticky_error == cudaSuccess)
      state_.report(cuda_fault(status, "the function returned an error"));
  }

  void collect(const worker::Call& call, Moment now, v1::RunResult& result) const {
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      const Operand& operand = call.operands[i];
      if (!operand.is_array() || moment_of(operand) != now) continue;
      if (operand.is_in(v1::Argument::SYMBOL)) {
        worker::take(placed_[i], operand, result);
      } else {
        arrays_[i].collect(operand, result);
      }
    }
  }

  Device& state_ = device();
  std::optional<worker::SharedObject> object_;
  bool is_kernel_ = false;
  bool is_debugged_ = std::getenv(worker::kDebuggedVariable) != nullptr;
  // By operand.
  std::vector<worker::HostArray> arrays_;
  std::vector<std::span<std::byte>> placed_;
  GivenStream stream_;
};

}  // namespace
}  // namespace sil::emulator

int main() {
  sil::emulator::CpuBackend backend;
  sil::worker::serve(backend);
}
