// Error state, and what the API says about the device.
#include <climits>

#include "target-agent/emulator/device.h"
#include "target-agent/emulator/limits.h"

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

}  // namespace

cudaError_t cudaPeekAtLastError() {
  return device().sticky_error != cudaSuccess ? device().sticky_error : last_error();
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  last_error() = cudaSuccess;
  return error;
}

cudaError_t cudaGetDeviceCount(int* count) {
  return api_call([&](Device&) { store(count, 1); });
}

cudaError_t cudaGetDevice(int* ordinal) {
  return api_call([&](Device&) { store(ordinal, 0); });
}

cudaError_t cudaSetDevice(int ordinal) {
  return api_call([&](Device&) { require(ordinal == 0, cudaErrorInvalidDevice); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api_call([&](Device& state) { store(flags, state.flags); });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api_call([&](Device& state) { state.flags = flags; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  return api_call([&](Device&) { store(properties, properties_of(ordinal)); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int ordinal) {
  return api_call([&](Device&) {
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
    const std::size_t initial = limit == cudaLimitStackSize ? 1024 : 8 << 20;
    store(value, state.limits.try_emplace(limit, initial).first->second);
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api_call([&](Device& state) { state.limits[limit] = value; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api_call([&](Device&) {
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = 0;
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
    state.dynamic_shared_limits.clear();
    state.limits.clear();
  });
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  return api_call([&](Device&) { store(version, CUDART_VERSION); });
}

// These tune or observe a GPU, and change no result.
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*preference*/) { return device().sticky_error; }
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) {
  return device().sticky_error;
}
cudaError_t cudaProfilerStart() { return device().sticky_error; }
cudaError_t cudaProfilerStop() { return device().sticky_error; }
