// The worker of the CPU target.
#include <fmt/core.h>
#include <sys/utsname.h>

#include <array>
#include <chrono>
#include <climits>
#include <cstring>

#include "target-agent/emulator/device.h"
#include "target-agent/emulator/grid.h"
#include "target-agent/emulator/include/silpil_cpu/launch.h"
#include "target-agent/worker/shared_object.h"

namespace sil::emulator {
namespace {

using worker::Operand;

// Room for a pointer, any value that an argument can have, or a result.
struct alignas(64) Slot {
  std::array<std::byte, 64> bytes{};
};

bool is_on_device(const Operand& operand) {
  return operand.is_array() && operand.argument.memory() == v1::Argument::DEVICE;
}

// `bytes` are the operand's, freshly staged.
Region region_of(const Operand& operand, std::span<std::byte> bytes) {
  const bool is_input = operand.role() == v1::Argument::IN;
  Region region{bytes, operand.argument.name(), operand.type,
                is_input ? Region::Kind::kInput : Region::Kind::kGlobal, true};
  if (operand.input.empty() && !bytes.empty())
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
         {"canaries", "guard-pages", "poison", "late-streams", "deadlocks", "exact-bounds",
          "alignment", "uninitialized-reads", "races", "barriers", "lane-masks", "host-pointers"})
      description.add_checks(check);
    return hello;
  }

  v1::Loaded load(const v1::Load& request, std::span<std::byte> /*memory*/) override {
    cudaDeviceReset();
    state_.faults.clear();
    state_.suspicions.clear();
    state_.shared.forget_variables();
    state_.grants_all_shared_memory = is_kernel_ = request.is_kernel();
    last_error() = cudaSuccess;
    return object_.emplace(request).signatures();
  }

  v1::RunResult run(const worker::Call& call) override {
    state_.run = call.run;
    state_.streams.set_reversed(call.run.schedule() == v1::Run::REVERSED);
    std::vector<void*> arguments = stage(call);
    Slot returned;
    v1::RunResult result;

    object_->call_init();
    const auto start = std::chrono::steady_clock::now();
    invoke(call.launch, arguments.data(), returned);
    collect(call, false, result);
    cudaDeviceSynchronize();
    result.set_seconds(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    collect(call, true, result);
    for (const Operand& operand : call.operands) {
      if (operand.role() != v1::Argument::RESULT) continue;
      std::copy_n(returned.bytes.begin(), std::min(operand.output.size(), sizeof returned),
                  operand.output.begin());
    }
    object_->call_terminate();
    cudaDeviceSynchronize();

    state_.report(state_.memory.check_canaries());
    result.set_completed(!earlier_fault() && state_.sticky_error == cudaSuccess);
    result.set_worker_lost(state_.sticky_error != cudaSuccess);
    for (const v1::Fault& fault : std::exchange(state_.faults, {})) *result.add_faults() = fault;
    for (const v1::Fault& fault : std::exchange(state_.suspicions, {}))
      *result.add_faults() = fault;
    return result;
  }

  std::optional<v1::Fault> explain_address(const void* address) override {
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

 private:
  // Returns the address of each parameter's value.
  std::vector<void*> stage(const worker::Call& call) {
    for (const worker::HostArray& array : arrays_) state_.memory.release(array.bytes().data());
    state_.host_arguments.clear();
    arrays_.resize(call.operands.size());
    slots_.resize(call.operands.size());
    v1::Run aligned = call.run;
    aligned.clear_alignment();
    std::vector<void*> arguments;
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      const Operand& operand = call.operands[i];
      slots_[i].resize(operand.is_array() ? 1 : operand.input.size() / sizeof(Slot) + 1);
      arguments.push_back(slots_[i].data());
      if (operand.is_array()) {
        const std::span<std::byte> bytes =
            arrays_[i].stage(operand, is_on_device(operand) ? aligned : call.run);
        if (is_on_device(operand)) {
          state_.memory.adopt_argument(region_of(operand, bytes), arrays_[i]);
        } else {
          state_.host_arguments.push_back({bytes, operand.argument.name(), operand.type});
        }
        void* pointer = bytes.data();
        std::memcpy(arguments.back(), &pointer, sizeof pointer);
      } else {
        std::copy(operand.input.begin(), operand.input.end(),
                  static_cast<std::byte*>(arguments.back()));
      }
    }
    return arguments;
  }

  void invoke(const v1::Launch& shape, void** arguments, Slot& returned) {
    const sil_module::Function& function = object_->function();
    // A __global__ function queues itself for every thread of the launch that is open.
    std::optional<silpil_cpu::Launch> launch;
    if (is_kernel_)
      launch.emplace(dimensions(shape.grid()), dimensions(shape.block()), shape.shared_bytes());
    function.call(arguments, returned.bytes.data());
    if (function.signature.result.kind != v1::Parameter::CUDA_ERROR) return;
    cudaError_t status = cudaSuccess;
    std::memcpy(&status, returned.bytes.data(), sizeof status);
    if (status != cudaSuccess && state_.sticky_error == cudaSuccess)
      state_.report(cuda_fault(status, "the function returned an error"));
  }

  void collect(const worker::Call& call, bool on_device, v1::RunResult& result) const {
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      const Operand& operand = call.operands[i];
      if (operand.is_array() && is_on_device(operand) == on_device)
        arrays_[i].collect(operand, result);
    }
  }

  Device& state_ = device();
  std::optional<worker::SharedObject> object_;
  bool is_kernel_ = false;
  // By operand.
  std::vector<worker::HostArray> arrays_;
  std::vector<std::vector<Slot>> slots_;
};

}  // namespace
}  // namespace sil::emulator

int main() {
  sil::emulator::CpuBackend backend;
  sil::worker::serve(backend);
}
