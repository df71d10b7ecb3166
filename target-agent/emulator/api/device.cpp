// Error state, and what the API says about the device.
#include <climits>
#include <utility>

#include "target-agent/emulator/device.h"
#include "target-agent/emulator/limits.h"
#include "target-agent/worker/holdings.h"

using namespace sil::emulator;

namespace {

cudaDeviceProp properties_of(int ordinal) {
  require(ordinal == 0, cudaErrorInvalidDevice);
  return {
      .name = "silpil CPU target",
      .major = 8,
      .minor = 0,
      .totalGlobalMem = device_memory_bytes(),
      .totalConstMem = 65536,
      .memPitch = INT_MAX,
      .textureAlignment = 512,
      .texturePitchAlignment = 32,
      .sharedMemPerBlock = kDefaultSharedBytes,
      .sharedMemPerBlockOptin = kMaxSharedBytes,
      .sharedMemPerMultiprocessor = kMaxSharedBytes + 1024,
      .warpSize = kWarpSize,
      .maxThreadsPerBlock = kMaxBlockThreads,
      .maxThreadsDim = {kMaxBlockThreads, kMaxBlockThreads, kMaxBlockDepth},
      .maxGridSize = {kMaxGridWidth, kMaxGridHeight, kMaxGridHeight},
      .multiProcessorCount = kProcessors,
      .maxThreadsPerMultiProcessor = kThreadsPerProcessor,
      .maxBlocksPerMultiProcessor = kBlocksPerProcessor,
      .regsPerBlock = 65536,
      .regsPerMultiprocessor = 65536,
      .clockRate = 1000000,
      .memoryClockRate = 1000000,
      .memoryBusWidth = 64,
      .l2CacheSize = 1 << 20,
      .deviceOverlap = 1,
      .asyncEngineCount = 2,
      .concurrentKernels = 1,
      .streamPrioritiesSupported = 1,
      .canMapHostMemory = 1,
      .unifiedAddressing = 1,
      .managedMemory = 1,
      .concurrentManagedAccess = 1,
      .memoryPoolsSupported = 1,
      .cooperativeLaunch = 1,
  };
}

template <class T>
void store(T* destination, const T& value) {
  require(destination != nullptr);
  *destination = value;
}

// For the calls that still work after a kernel has failed.
cudaError_t despite_failure(const std::function<void(Device&)>& body,
                            const char* name = __builtin_FUNCTION()) {
  const std::lock_guard lock(device().mutex);
  const cudaError_t failure = std::exchange(device().sticky_error, cudaSuccess);
  const cudaError_t status = api_call(body, name);
  device().sticky_error = failure;
  return status;
}

void require_known(cudaLimit limit) {
  require(static_cast<unsigned>(limit) <= cudaLimitMallocHeapSize, cudaErrorInvalidValue,
          "there is no such limit");
}

}  // namespace

// Even a failed kernel's error is cleared here. The next call that needs the device sets it again.
cudaError_t cudaGetLastError() { return std::exchange(last_error(), cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error(); }

cudaError_t cudaGetDeviceCount(int* count) {
  return despite_failure([&](Device&) { store(count, 1); });
}

cudaError_t cudaGetDevice(int* ordinal) {
  return despite_failure([&](Device&) { store(ordinal, 0); });
}

cudaError_t cudaSetDevice(int ordinal) {
  return despite_failure([&](Device&) { require(ordinal == 0, cudaErrorInvalidDevice); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api_call([&](Device& state) { store(flags, state.flags | cudaDeviceMapHost); });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api_call([&](Device& state) {
    const unsigned schedule = flags & 7;
    require(flags <= 0xFF && (schedule & (schedule - 1)) == 0);
    state.flags = flags;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  return despite_failure([&](Device&) { store(properties, properties_of(ordinal)); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int ordinal) {
  return despite_failure([&](Device&) {
    const cudaDeviceProp properties = properties_of(ordinal);
#define SILPIL_FIELD(name, number, field) \
  if (attribute == (number)) return store(value, static_cast<int>(properties.field));
    SILPIL_DEVICE_ATTRIBUTES(SILPIL_FIELD)
#undef SILPIL_FIELD
    refuse("device attribute " + std::to_string(attribute));
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api_call([&](Device& state) {
    require_known(limit);
    const std::size_t initial = limit == cudaLimitStackSize ? 1024 : 8 << 20;
    store(value, state.limits.try_emplace(limit, initial).first->second);
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api_call([&](Device& state) {
    require_known(limit);
    require(limit != cudaLimitStackSize || value <= std::size_t{512} << 10, cudaErrorInvalidValue,
            "a thread has at most 512 KiB of stack");
    state.limits[limit] = value;
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api_call([&](Device&) {
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = -1;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return api_call([](Device& state) { state.synchronize(); });
}

cudaError_t cudaDeviceReset() {
  return api_call([](Device& state) {
    state.synchronize();
    state.report(state.memory.check_canaries());
    state.memory.release_owned();
    state.streams.destroy_all();
    state.events.clear();
    sil::worker::holdings().reset_device();
    state.dynamic_shared_limits.clear();
    state.limits.clear();
  });
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  return despite_failure([&](Device&) { store(version, CUDART_VERSION); });
}

// These tune or observe a GPU, and change no result.
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*preference*/) {
  return api_call([](Device&) {});
}
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) {
  return api_call([](Device&) {});
}
cudaError_t cudaProfilerStart() {
  return api_call([](Device&) {});
}
cudaError_t cudaProfilerStop() {
  return api_call([](Device&) {});
}
