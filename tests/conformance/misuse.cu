// Probes the errors that the runtime API gives for misuse, none of which is sticky. Handles that
// were destroyed are left out: CUDA may crash on them.
#include "runtime/log.cuh"

namespace conformance {

constexpr int kNoSuchDevice = 1000;
constexpr unsigned kNoSuchFlag = 0x4000;
constexpr auto kNoSuchKind = static_cast<cudaMemcpyKind>(7);

void last_error(Log log) {
  VALUE(cudaSetDevice(kNoSuchDevice));
  VALUE(cudaPeekAtLastError());
  VALUE(cudaDeviceSynchronize());
  VALUE(cudaPeekAtLastError());
  VALUE(cudaGetLastError());
  VALUE(cudaGetLastError());

  // The later of two errors is kept, and a good launch clears neither.
  VALUE(cudaSetDevice(kNoSuchDevice));
  VALUE(cudaEventRecord(nullptr));
  LAUNCH(idle<<<1, 1>>>());
  CALL(cudaDeviceSynchronize());
}

void devices(Log log) {
  int number = 0;
  size_t bytes = 0;
  cudaDeviceProp properties = {};
  CALL(cudaSetDevice(-1));
  CALL(cudaSetDevice(kNoSuchDevice));
  CALL(cudaGetDeviceProperties(&properties, kNoSuchDevice));
  CALL(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, kNoSuchDevice));
  CALL(cudaSetDeviceFlags(kNoSuchFlag));
  CALL(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  CALL(cudaDeviceGetLimit(&bytes, static_cast<cudaLimit>(99)));
  CALL(cudaDeviceSetLimit(static_cast<cudaLimit>(99), 1));
  CALL(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
  CALL(cudaGetDeviceCount(nullptr));
  CALL(cudaGetDevice(nullptr));
  CALL(cudaGetDeviceFlags(nullptr));
  CALL(cudaGetDeviceProperties(nullptr, 0));
  CALL(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
  CALL(cudaRuntimeGetVersion(nullptr));
  CALL(cudaDriverGetVersion(nullptr));
}

void allocations(Log log) {
  Arrays a;
  void* memory = nullptr;
  void* pinned = nullptr;
  cudaMallocHost(&pinned, kBytes);
  CALL(cudaFree(a.host));
  CALL(cudaFree(a.device + 1));
  CALL(cudaFree(pinned));
  CALL(cudaFreeHost(a.host));
  CALL(cudaFreeHost(a.device));
  CALL(cudaFreeHost(pinned));
  CALL(cudaFreeHost(pinned));
  CALL(cudaMalloc(&memory, kBytes));
  CALL(cudaFree(memory));
  CALL(cudaFree(memory));
  CALL(cudaFreeAsync(a.host, nullptr));
  CALL(cudaMalloc(&memory, ~size_t{0}));
  CALL(cudaMalloc(nullptr, kBytes));
  CALL(cudaMallocHost(nullptr, kBytes));
  CALL(cudaMallocManaged(nullptr, kBytes));
  CALL(cudaMallocPitch(&memory, nullptr, 4, 4));
  CALL(cudaMalloc3D(nullptr, make_cudaExtent(4, 4, 4)));
}

void allocation_flags(Log log) {
  Arrays a;
  void* memory = nullptr;
  CALL(cudaMallocManaged(&memory, kBytes, 0));
  CALL(cudaMallocManaged(&memory, kBytes, cudaMemAttachSingle));
  CALL(cudaHostAlloc(&memory, kBytes, kNoSuchFlag));
  CALL(cudaHostRegister(a.host, kBytes, kNoSuchFlag));
  cudaHostUnregister(a.host);
  cudaGetLastError();
}

void kinds_of_memory(Log log) {
  Arrays a;
  void* mapped = nullptr;
  CALL(cudaHostGetDevicePointer(&mapped, a.host, 0));
  CALL(cudaHostUnregister(a.host));
  CALL(cudaHostRegister(nullptr, kBytes, 0));
  CALL(cudaHostRegister(a.host, 0, 0));
  CALL(cudaHostRegister(a.host, kBytes, 0));
  CALL(cudaHostRegister(a.host, kBytes, 0));
  CALL(cudaHostGetDevicePointer(&mapped, a.host, 1));
  CALL(cudaFreeHost(a.host));
  CALL(cudaHostUnregister(a.host));
  CALL(cudaMemPrefetchAsync(a.device, kBytes, PREFETCH_DEVICE));
  CALL(cudaMemAdvise(a.device, kBytes, cudaMemAdviseSetReadMostly, ADVISED_DEVICE));
  CALL(cudaStreamAttachMemAsync(nullptr, a.device, 0, cudaMemAttachGlobal));
  CALL(cudaPointerGetAttributes(nullptr, a.device));
}

void copies(Log log) {
  Arrays a;
  Arrays b;
  CALL(cudaMemcpy(a.device, a.host, kBytes, kNoSuchKind));
  CALL(cudaMemcpyAsync(a.device, a.host, kBytes, kNoSuchKind));
  CALL(cudaMemcpy2D(a.device, 8, a.host, 16, 12, 2, cudaMemcpyHostToDevice));
  CALL(cudaMemcpy2D(a.device, 16, a.host, 8, 12, 2, cudaMemcpyHostToDevice));
  CALL(cudaMemcpy2DAsync(a.device, 8, a.host, 16, 12, 2, cudaMemcpyHostToDevice));
  CALL(cudaMemcpy(nullptr, a.host, kBytes, cudaMemcpyHostToDevice));
  CALL(cudaMemcpy(a.host, nullptr, kBytes, cudaMemcpyDeviceToHost));
  CALL(cudaMemcpy(a.device, nullptr, kBytes, cudaMemcpyHostToDevice));
  CALL(cudaMemcpy(nullptr, a.device, kBytes, cudaMemcpyDeviceToHost));
  CALL(cudaMemcpy(a.host, b.host, kBytes, cudaMemcpyHostToDevice));
  CALL(cudaMemcpy(a.host, a.device, kBytes, cudaMemcpyHostToDevice));
  CALL(cudaMemcpy(a.device, a.host, kBytes, cudaMemcpyDeviceToHost));
  CALL(cudaMemcpy3D(nullptr));
  VALUE(contents(a.device));
}

void fills(Log log) {
  Arrays a;
  CALL(cudaMemset(nullptr, 0, kBytes));
  CALL(cudaMemset(a.host, 0, kBytes));
  CALL(cudaMemsetAsync(a.host, 0, kBytes));
  CALL(cudaMemset2D(a.device, 8, 0, 12, 2));
  VALUE(contents(a.device));
}

// The GPU target guards what cudaMalloc gives, and has its own finding for an overrun of that.
void overruns(Log log) {
  static char host[1 << 16];
  cudaPitchedPtr row = {};
  cudaMalloc3D(&row, make_cudaExtent(512, 1, 1));
  CALL(cudaMemcpy(row.ptr, host, row.pitch + 1, cudaMemcpyHostToDevice));
  CALL(cudaMemcpy(host, row.ptr, row.pitch + 1, cudaMemcpyDeviceToHost));
  CALL(cudaMemcpyAsync(row.ptr, host, row.pitch + 1, cudaMemcpyHostToDevice));
  CALL(cudaMemcpy2D(row.ptr, row.pitch, host, 8, 8, 2, cudaMemcpyHostToDevice));
  CALL(cudaMemset(row.ptr, 0, row.pitch + 1));
  CALL(cudaMemset2D(row.ptr, row.pitch, 0, 8, 2));
  CALL(cudaMemset3D(row, 0, make_cudaExtent(8, 1, 2)));
  CALL(cudaFree(row.ptr));
}

void symbols(Log log) {
  Arrays a;
  void* address = nullptr;
  CALL(cudaMemcpyToSymbol(constant_table, a.host, kBytes, 4));
  CALL(cudaMemcpyFromSymbol(a.host, device_table, 4, kBytes));
  CALL(cudaMemcpyToSymbol(device_table, a.host, 4, 0, cudaMemcpyDeviceToHost));
  CALL(cudaMemcpyFromSymbol(a.host, device_table, 4, 0, cudaMemcpyHostToDevice));
  CALL(cudaMemcpyToSymbol(&device_table, a.host, 4));
  CALL(cudaMemcpyToSymbol(a.device, a.host, 4));
  CALL(cudaMemcpyFromSymbolAsync(a.host, a.device, 4));
  CALL(cudaGetSymbolAddress(&address, a.host));
}

void symbol_sizes(Log log) {
  int local = 0;
  size_t bytes = 0;
  CALL(cudaGetSymbolSize(&bytes, local));
}

void streams(Log log) {
  cudaStream_t stream = nullptr;
  CALL(cudaStreamCreateWithFlags(&stream, kNoSuchFlag));
  CALL(cudaStreamCreateWithPriority(&stream, kNoSuchFlag, 0));
  CALL(cudaStreamCreate(nullptr));
  CALL(cudaStreamGetFlags(nullptr, nullptr));
  CALL(cudaStreamDestroy(nullptr));
  CALL(cudaStreamAddCallback(nullptr, nullptr, nullptr, 0));
  CALL(cudaStreamAddCallback(
      nullptr, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 1));
}

void events(Log log) {
  cudaEvent_t recorded = nullptr;
  cudaEvent_t unrecorded = nullptr;
  cudaEvent_t untimed = nullptr;
  float milliseconds = 0;
  CALL(cudaEventCreateWithFlags(&untimed, kNoSuchFlag));
  CALL(cudaEventCreate(nullptr));
  cudaEventCreate(&recorded);
  cudaEventCreate(&unrecorded);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  cudaEventRecord(recorded);
  cudaEventRecord(untimed);
  cudaDeviceSynchronize();
  CALL(cudaEventElapsedTime(&milliseconds, recorded, unrecorded));
  CALL(cudaEventElapsedTime(&milliseconds, unrecorded, recorded));
  CALL(cudaEventElapsedTime(&milliseconds, recorded, untimed));
  CALL(cudaEventElapsedTime(nullptr, recorded, recorded));
  CALL(cudaStreamWaitEvent(nullptr, recorded, kNoSuchFlag));
  CALL(cudaStreamWaitEvent(nullptr, nullptr));
  CALL(cudaEventElapsedTime(&milliseconds, recorded, nullptr));
  CALL(cudaEventRecord(nullptr));
  CALL(cudaEventQuery(nullptr));
  CALL(cudaEventSynchronize(nullptr));
  CALL(cudaEventDestroy(nullptr));
  for (cudaEvent_t event : {recorded, unrecorded, untimed}) cudaEventDestroy(event);
}

__global__ void __launch_bounds__(64) bounded() {}
__global__ void limited() {}

void launches(Log log) {
  Arrays a;
  LAUNCH(idle<<<0, 1>>>());
  LAUNCH(idle<<<1, 0>>>());
  LAUNCH(idle<<<1, 1025>>>());
  LAUNCH(idle<<<1, dim3(32, 33)>>>());
  LAUNCH(idle<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(idle<<<1u << 31, 1>>>());
  LAUNCH(idle<<<dim3(1, 65536), 1>>>());
  LAUNCH(idle<<<dim3(1, 1, 65536), 1>>>());
  LAUNCH(idle<<<1, 1, (48 << 10) + 1>>>());
  LAUNCH(bounded<<<1, 65>>>());
  CALL(cudaLaunchKernel(idle, 1, 1025, nullptr));
  CALL(cudaLaunchCooperativeKernel(idle, 0, 1, nullptr));
  LAUNCH(step<<<1, 2048>>>(a.device, 1));
  CALL(cudaDeviceSynchronize());
  VALUE(contents(a.device));
}

// As many blocks as the device can hold at once, and more than any can.
void cooperative_launches(Log log) {
  int processors = 0;
  int blocks = 0;
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 256, 0);
  CALL(cudaLaunchCooperativeKernel(idle, processors * blocks, 256, nullptr));
  CALL(cudaLaunchCooperativeKernel(idle, 1 << 20, 256, nullptr));
}

void kernels(Log log) {
  int blocks = 0;
  cudaFuncAttributes found = {};
  const void* const no_kernel = nullptr;
  CALL(cudaFuncSetAttribute(limited, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  CALL(cudaFuncSetAttribute(limited, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
  LAUNCH(limited<<<1, 1, 1025>>>());
  CALL(cudaFuncSetAttribute(limited, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  CALL(cudaFuncSetAttribute(limited, cudaFuncAttributePreferredSharedMemoryCarveout, -2));
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 0, 0));
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, idle, 32, 0));
  CALL(cudaFuncGetAttributes(nullptr, idle));
  CALL(cudaFuncGetAttributes(&found, no_kernel));
  CALL(cudaFuncSetAttribute(no_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 0));
  CALL(cudaFuncSetCacheConfig(no_kernel, cudaFuncCachePreferNone));
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, no_kernel, 32, 0));
}

bool run_all(FILE* file) {
  RUN(last_error);
  RUN(launches);
  RUN(cooperative_launches);
  RUN(devices);
  RUN(allocations);
  RUN(allocation_flags);
  RUN(kinds_of_memory);
  RUN(fills);
  RUN(overruns);
  RUN(symbols);
  RUN(symbol_sizes);
  RUN(streams);
  RUN(events);
  RUN(kernels);
  RUN(copies);
  return true;
}

}  // namespace conformance
