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
  const sil::GpuLimits gpu = device().gpu();
  return {
      .name = "silpil CPU target",
      .major = static_cast<int>(device().architecture() / 10),
      .minor = static_cast<int>(device().architecture() % 10),
      .totalGlobalMem = device_memory_bytes(),
      .totalConstMem = 65536,
      .memPitch = INT_MAX,
      .textureAlignment = 512,
      .texturePitchAlignment = 32,
      .sharedMemPerBlock = kDefaultSharedBytes,
      .sharedMemPerBlockOptin = gpu.shared_bytes_of_block,
      .sharedMemPerMultiprocessor = gpu.shared_bytes_of_processor,
      .warpSize = kWarpSize,
      .maxThreadsPerBlock = kMaxBlockThreads,
      .maxThreadsDim = {kMaxBlockThreads, kMaxBlockThreads, kMaxBlockDepth},
      .maxGridSize = {kMaxGridWidth, kMaxGridHeight, kMaxGridHeight},
      .multiProcessorCount = kProcessors,
      .maxThreadsPerMultiProcessor = static_cast<int>(gpu.threads_of_processor),
      .maxBlocksPerMultiProcessor = static_cast<int>(gpu.blocks_of_processor),
      .regsPerBlock = static_cast<int>(gpu.registers_of_block),
      .regsPerMultiprocessor = kRegistersOfProcessor,
      .clockRate = 1000000,
      .memoryClockRate = 1000000,
      .memoryBusWidth = 64,
      .l2CacheSize = 1 << 20,
      .integrated = device().jetson != nullptr ? 1 : 0,
      .deviceOverlap = 1,
      .asyncEngineCount = 2,
      .concurrentKernels = 1,
      .streamPrioritiesSupported = 1,
      .canMapHostMemory = 1,
      .unifiedAddressing = 1,
      .managedMemory = 1,
      .concurrentManagedAccess = gpu.has_concurrent_managed_access ? 1 : 0,
      .memoryPoolsSupported = 1,
      .cooperativeLaunch = 1,
  };
}

// Those that only the CUDA Toolkit's headers name, by number. 0 says that a feature is lacking.
constexpr std::pair<int, int> kOtherAttributes[] = {
    // The largest textures and surfaces.
    {21, 131072},
    {22, 131072},
    {23, 65536},
    {24, 16384},
    {25, 16384},
    {26, 16384},
    {27, 32768},
    {28, 32768},
    {29, 2048},
    {30, 512},
    {42, 32768},
    {43, 2048},
    {55, 32768},
    {56, 131072},
    {57, 65536},
    {69, 1 << 27},
    {70, 131072},
    {71, 65000},
    {72, 2097120},
    // Drivers, caches and boards.
    {35, 0},
    {79, 1},
    {80, 1},
    {84, 0},
    {85, 0},
    {86, 0},
    {87, 2},
    {90, 1},
    {91, 1},
    {96, 0},
    {99, 1},
    {100, 0},
    {101, 0},
    {108, 0},
    {109, 0},
    {111, 0},
    {120, 0}};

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
  // The toolkit's headers name four more, for dynamic parallelism and the L2 cache.
  require(static_cast<unsigned>(limit) <= cudaLimitMallocHeapSize + 4, cudaErrorInvalidValue,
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
    for (const auto& [number, fixed] : kOtherAttributes) {
      if (attribute == number) return store(value, fixed);
    }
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
  return api_call([](Device& state) {
    state.forbid_in_capture();
    state.synchronize();
  });
}

cudaError_t cudaDeviceReset() {
  return api_call([](Device& state) {
    state.synchronize();
    state.report(state.memory.check_canaries());
    state.memory.release_owned();
    state.streams.destroy_all();
    state.events.clear();
    state.captures.clear();
    state.graphs.clear();
    state.arrays.clear();
    state.views.clear();
    state.modules.clear();
    if (state.program) state.program->initialize();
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
