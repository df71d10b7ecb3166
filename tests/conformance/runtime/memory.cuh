// Allocations, copies, fills and symbols.
#pragma once

#include "log.cuh"

namespace conformance {

// The type, and whether the device and the host can use the same address.
inline void describe(Log& log, const char* name, const void* pointer) {
  cudaPointerAttributes found = {};
  const cudaError_t status = cudaPointerGetAttributes(&found, pointer);
  log.put(name, {status, found.type, found.device, found.hostPointer == pointer});
}
#define DESCRIBE(pointer) describe(log, "cudaPointerGetAttributes(" #pointer ")", pointer)

inline void allocations(Log log) {
  Arrays a;
  int* memory = nullptr;
  DESCRIBE(a.host);
  CALL(cudaMalloc(&memory, kBytes));
  VALUE(reinterpret_cast<size_t>(memory) % 256);
  DESCRIBE(memory);
  DESCRIBE(memory + 5);
  CALL(cudaFree(memory));
  CALL(cudaFree(nullptr));
  CALL(cudaFreeHost(nullptr));
  CALL(cudaMalloc(&(memory = a.host), 0));
  VALUE(memory == nullptr);
  CALL(cudaMallocHost(&memory, 0));
  CALL(cudaMallocManaged(&memory, 0));

  CALL(cudaMallocAsync(&memory, kBytes, nullptr));
  CALL(cudaMemcpyAsync(memory, a.device, kBytes, cudaMemcpyDeviceToDevice));
  VALUE(contents(memory));
  DESCRIBE(memory);
  CALL(cudaFreeAsync(memory, nullptr));
  CALL(cudaFreeAsync(nullptr, nullptr));
  CALL(cudaMallocAsync(&memory, kBytes, nullptr));
  CALL(cudaFree(memory));

  size_t available = 0;
  size_t total = 0;
  CALL(cudaMemGetInfo(&available, &total));
  VALUE(available > 0 && available <= total);
  CALL(cudaMalloc(&memory, size_t{1} << 50));
  CALL(cudaDeviceSynchronize());
}

inline void host_memory(Log log) {
  Arrays a;
  int* pinned = nullptr;
  int* mapped = nullptr;
  CALL(cudaMallocHost(reinterpret_cast<void**>(&pinned), kBytes));
  DESCRIBE(pinned);
  CALL(cudaMemcpyAsync(pinned, a.device, kBytes, cudaMemcpyDeviceToHost));
  CALL(cudaStreamSynchronize(nullptr));
  VALUE(digest(pinned, kBytes));
  CALL(cudaMemset(pinned, 7, kBytes));
  VALUE(digest(pinned, kBytes));
  CALL(cudaFreeHost(pinned));

  CALL(cudaHostAlloc(&pinned, kBytes, cudaHostAllocMapped | cudaHostAllocPortable));
  memcpy(pinned, a.host, kBytes);
  CALL(cudaHostGetDevicePointer(&mapped, pinned, 0));
  VALUE(mapped == pinned);
  LAUNCH(step<<<1, kCount>>>(mapped, 1));
  VALUE(contents(pinned));
  CALL(cudaFreeHost(pinned));

  CALL(cudaHostRegister(a.host, kBytes, cudaHostRegisterMapped));
  DESCRIBE(a.host + 1);
  CALL(cudaHostGetDevicePointer(&mapped, a.host, 0));
  LAUNCH(step<<<1, kCount>>>(mapped, 2));
  VALUE(contents(a.host));
  CALL(cudaHostUnregister(a.host));
  DESCRIBE(a.host);
}

inline void managed_memory(Log log) {
  int* managed = nullptr;
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  CALL(cudaMallocManaged(&managed, kBytes));
  DESCRIBE(managed);
  for (int i = 0; i < kCount; ++i) managed[i] = i;
  CALL(cudaMemAdvise(managed, kBytes, cudaMemAdviseSetPreferredLocation, ADVISED_DEVICE));
  CALL(cudaMemPrefetchAsync(managed, kBytes, PREFETCH_DEVICE, stream));
  CALL(cudaStreamAttachMemAsync(stream, managed));
  LAUNCH(step<<<1, kCount, 0, stream>>>(managed, 1));
  CALL(cudaStreamSynchronize(stream));
  VALUE(digest(managed, kBytes));
  CALL(cudaFree(managed));
  cudaStreamDestroy(stream);
}

inline void copies(Log log) {
  Arrays a;
  Arrays b;
  CALL(cudaMemcpy(a.device + 1, a.host + 9, 21, cudaMemcpyHostToDevice));
  CALL(cudaMemcpy(b.device + 3, a.device, 40, cudaMemcpyDeviceToDevice));
  CALL(cudaMemcpy(b.host + 2, b.device, 80, cudaMemcpyDeviceToHost));
  CALL(cudaMemcpy(a.host + 7, b.host, 100, cudaMemcpyHostToHost));
  CALL(cudaMemcpy(a.device + 20, a.host, 120, cudaMemcpyDefault));
  VALUE(contents(a.device));
  CALL(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));

  CALL(cudaMemset(a.device + 2, 0x1AB, 7));
  CALL(cudaMemsetAsync(a.device + 9, -2, 13));
  CALL(cudaMemset(nullptr, 0, 0));
  CALL(cudaMemcpyAsync(a.device + 40, b.host, 32, cudaMemcpyHostToDevice));
  CALL(cudaMemcpyAsync(b.host, a.device, kBytes, cudaMemcpyDeviceToHost));
  CALL(cudaDeviceSynchronize());
  VALUE(digest(b.host, kBytes));
}

inline void rows(Log log) {
  Arrays a;
  Arrays b;
  char* plane = nullptr;
  size_t pitch = 0;
  CALL(cudaMallocPitch(&plane, &pitch, 20, 6));
  VALUE(pitch >= 20 && pitch % 32 == 0);
  CALL(cudaMemset2D(plane, pitch, 1, 20, 6));
  CALL(cudaMemcpy2D(plane + 2, pitch, a.host, 24, 15, 5, cudaMemcpyHostToDevice));
  CALL(cudaMemset2DAsync(plane + pitch + 4, pitch, 2, 3, 2));
  CALL(cudaMemcpy2DAsync(a.device, 32, plane, pitch, 20, 6, cudaMemcpyDeviceToDevice));
  CALL(cudaMemcpy2D(b.host, 28, plane, pitch, 20, 6, cudaMemcpyDeviceToHost));
  VALUE(contents(a.device));
  VALUE(digest(b.host, kBytes));
  CALL(cudaMemcpy2D(plane, pitch, a.host, 24, 0, 5, cudaMemcpyHostToDevice));
  CALL(cudaMemset2D(plane, pitch, 1, 20, 0));
  CALL(cudaFree(plane));
}

inline void volumes(Log log) {
  Arrays a;
  Arrays b;
  const cudaExtent whole = make_cudaExtent(12, 4, 3);
  cudaPitchedPtr volume = {};
  CALL(cudaMalloc3D(&volume, whole));
  log.put("volume", {volume.pitch >= 12, (long long)volume.xsize, (long long)volume.ysize});
  CALL(cudaMemset3D(volume, 1, whole));
  CALL(cudaMemset3DAsync(volume, 2, make_cudaExtent(5, 2, 2)));

  cudaMemcpy3DParms in = {};
  in.srcPtr = make_cudaPitchedPtr(a.host, 16, 16, 4);
  in.srcPos = make_cudaPos(4, 1, 2);
  in.dstPtr = volume;
  in.dstPos = make_cudaPos(3, 1, 1);
  in.extent = make_cudaExtent(8, 3, 2);
  in.kind = cudaMemcpyHostToDevice;
  CALL(cudaMemcpy3D(&in));

  cudaMemcpy3DParms out = {};
  out.srcPtr = volume;
  out.dstPtr = make_cudaPitchedPtr(b.host, 16, 16, 5);
  out.extent = whole;
  out.kind = cudaMemcpyDeviceToHost;
  CALL(cudaMemcpy3DAsync(&out));
  CALL(cudaDeviceSynchronize());
  VALUE(digest(b.host, kBytes));
  CALL(cudaFree(volume.ptr));
}

__managed__ int managed_factor;

__global__ void combine_tables() {
  device_table[threadIdx.x] += managed_factor * constant_table[threadIdx.x];
}

inline void symbols(Log log) {
  Arrays a;
  managed_factor = 100;
  CALL(cudaMemcpyToSymbol(constant_table, a.host, kBytes));
  CALL(cudaMemcpyToSymbol(device_table, a.device, kBytes, 0, cudaMemcpyDeviceToDevice));
  CALL(cudaMemcpyToSymbolAsync(constant_table, a.host, 12, 40));
  LAUNCH(combine_tables<<<1, kCount>>>());
  CALL(cudaMemcpyFromSymbolAsync(a.device, device_table, 60, 8, cudaMemcpyDeviceToDevice));
  CALL(cudaMemcpyFromSymbol(a.host, device_table, 100, 20));
  VALUE(contents(a.device));
  VALUE(digest(a.host, kBytes));

  void* address = nullptr;
  size_t bytes = 0;
  CALL(cudaGetSymbolAddress(&address, device_table));
  VALUE(contents(address));
  DESCRIBE(address);
  CALL(cudaGetSymbolSize(&bytes, constant_table));
  VALUE(bytes);
}

}  // namespace conformance
