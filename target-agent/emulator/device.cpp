#include "target-agent/emulator/device.h"

#include <fmt/core.h>

#include <algorithm>

#include "proto/wire/waivers.h"
#include "target-agent/emulator/schedule/grid.h"

namespace sil::emulator {
namespace {

class WithinApi {
 public:
  explicit WithinApi(Device& state) : state_(state) { state.memory.fence.enter_api(); }
  WithinApi(const WithinApi&) = delete;
  WithinApi& operator=(const WithinApi&) = delete;
  ~WithinApi() {
    state_.memory.fence.leave_api(!state_.gpu().has_concurrent_managed_access &&
                                  state_.queued_kernels > 0 && state_.sticky_error == cudaSuccess);
  }

 private:
  Device& state_;
};

}  // namespace

Device& device() {
  // Never destroyed: the user's static destructors may call the API.
  static Device& only = *new Device;
  return only;
}

cudaError_t& last_error() {
  static thread_local cudaError_t error = cudaSuccess;
  return error;
}

Stream& Device::stream(cudaStream_t handle) {
  Stream* found = streams.find(handle);
  require(found != nullptr, cudaErrorInvalidResourceHandle, "the stream does not exist");
  return *found;
}

const Image& Device::array(const void* handle) {
  const auto found = arrays.find(handle);
  require(found != arrays.end(), cudaErrorInvalidResourceHandle, "the array does not exist");
  return found->second;
}

std::byte* Device::address_of_symbol(const void* symbol) const {
  auto* address = static_cast<std::byte*>(const_cast<void*>(symbol));
  if (program) address = program->variable(symbol).data();
  require(program ? address != nullptr : is_static_variable(symbol), cudaErrorInvalidSymbol,
          "it needs the variable itself, not its address or name");
  return address;
}

std::shared_ptr<Capture> Device::capture_of(const Stream& of) const {
  for (const std::shared_ptr<Capture>& capture : captures) {
    if (capture->ends.contains(&of)) return capture;
  }
  return nullptr;
}

void Device::forbid_in_capture(const Stream* used) {
  for (const std::shared_ptr<Capture>& capture : captures) {
    const bool is_implicit = used != nullptr && streams.is_legacy(*used) &&
                             (capture->origin->flags & cudaStreamNonBlocking) == 0;
    if (used != nullptr && !is_implicit && !capture->ends.contains(used)) continue;
    capture->is_spoiled = true;
    require(false,
            is_implicit ? cudaErrorStreamCaptureImplicit : cudaErrorStreamCaptureUnsupported);
  }
}

void Device::enqueue(cudaStream_t handle, std::function<void()> action) {
  Stream& queue = stream(handle);
  auto unless_failed = [this, work = std::move(action)] {
    if (sticky_error == cudaSuccess) work();
  };
  if (const std::shared_ptr<Capture> capture = capture_of(queue)) {
    require(!capture->is_spoiled, cudaErrorStreamCaptureInvalidated);
    return capture->add(queue, std::move(unless_failed));
  }
  forbid_in_capture(&queue);
  streams.enqueue(queue, std::move(unless_failed));
}

void Device::enqueue_kernels(cudaStream_t handle, std::function<void()> action) {
  if (const std::shared_ptr<Capture> capture = capture_of(stream(handle))) {
    capture->graph.has_kernels = true;
    return enqueue(handle, std::move(action));
  }
  enqueue(handle, [this, work = std::move(action)] {
    --queued_kernels;
    work();
  });
  ++queued_kernels;
}

void Device::synchronize(cudaStream_t handle) {
  forbid_in_capture(&stream(handle));
  streams.finish(stream(handle));
  require_health();
}

void Device::synchronize() {
  streams.finish_all();
  require_health();
}

bool Device::waives(const v1::Fault& fault) {
  const std::optional<unsigned> waiver = wire::waiver_of(fault, run);
  if (waiver) waived.insert(*waiver);
  return waiver.has_value();
}

void Device::report(std::optional<v1::Fault> fault) {
  const auto same_kind = [&](const v1::Fault& other) { return other.kind() == fault->kind(); };
  if (fault && !waives(*fault) && std::none_of(faults.begin(), faults.end(), same_kind))
    faults.push_back(*std::move(fault));
}

void Device::suspect(v1::Fault fault) {
  const auto same_kind = [&](const v1::Fault& other) { return other.kind() == fault.kind(); };
  if (std::any_of(suspicions.begin(), suspicions.end(), same_kind)) return;
  fault.set_tentative(true);
  suspicions.push_back(std::move(fault));
}

void refuse(const std::string& construct, silpil_cpu::Site site) {
  const std::string place = site.file == nullptr ? "" : text_of(site) + ": ";
  v1::Fault fault =
      wire::make_fault(v1::Fault::UNSUPPORTED,
                       fmt::format("{}the CPU target does not emulate {}", place, construct));
  add_line(fault, site);
  // A failure that came first stands, and must not turn into a skip.
  worker::abandon(device().faults.empty() ? std::vector{fault} : device().faults);
}

cudaError_t api_call(const std::function<void(Device&)>& body, const char* name) {
  if (Grid::running() != nullptr)
    refuse(fmt::format("dynamic parallelism ({} in device code)", name));
  Device& state = device();
  const std::lock_guard lock(state.mutex);
  const WithinApi within(state);
  ++state.calls;
  try {
    state.require_health();
    body(state);
    return cudaSuccess;
  } catch (const ApiError& failure) {
    if (failure.error == cudaErrorNotReady) return failure.error;
    if (state.sticky_error == cudaSuccess) {
      state.report(cuda_fault(
          failure.error, fmt::format("{} failed{}{}", name, failure.reason.empty() ? "" : ", as ",
                                     failure.reason)));
    }
    return last_error() = failure.error;
  } catch (const DeviceIsFull&) {
    return last_error() = cudaErrorMemoryAllocation;
  } catch (const std::bad_alloc&) {
    // Whatever the user's code made of the error would be put down to it, and not to the limit.
    if (os::usable_memory() < os::physical_memory() || os::are_mappings_limited())
      worker::abandon_for_memory("the emulated device ran out of memory");
    return last_error() = cudaErrorMemoryAllocation;
  }
}

}  // namespace sil::emulator
