// The driver API's calls that the runtime has too. The two share their handles and their error
// numbers, and there is one context, however many the code makes.
#include <cstdio>

#include "target-agent/emulator/libraries/library_call.h"

namespace sil::emulator {
namespace {

void* only_context() { return &device(); }

template <class T>
int give(T* place, T value) {
  if (place == nullptr) return cudaErrorInvalidValue;
  *place = value;
  return cudaSuccess;
}

int give_context(void** context, int ordinal) {
  const cudaError_t status = cudaSetDevice(ordinal);
  return status != cudaSuccess ? status : give(context, only_context());
}

int give_name(char* name, int room, int ordinal) {
  cudaDeviceProp properties{};
  const cudaError_t status = cudaGetDeviceProperties(&properties, ordinal);
  std::snprintf(name, room, "%s", properties.name);
  return status;
}

int fill_words(void* to, unsigned value, std::size_t count, cudaStream_t stream) {
  for (std::size_t byte = 0; byte < sizeof value; ++byte) {
    const cudaError_t status =
        cudaMemset2DAsync(static_cast<char*>(to) + byte, sizeof value,
                          static_cast<int>(value >> 8 * byte & 0xFF), 1, count, stream);
    if (status != cudaSuccess) return status;
  }
  return cudaSuccess;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-macro-parentheses): `parameters` bring their own.
#define SIL_DRIVER(name, parameters, ...) \
  extern "C" int cu##name parameters { return __VA_ARGS__; }

SIL_DRIVER(Init, (unsigned), cudaSuccess)
SIL_DRIVER(DriverGetVersion, (int* version), cudaDriverGetVersion(version))
SIL_DRIVER(GetErrorName, (cudaError_t error, const char** text),
           give(text, cudaGetErrorName(error)))
SIL_DRIVER(GetErrorString, (cudaError_t error, const char** text),
           give(text, cudaGetErrorString(error)))

SIL_DRIVER(DeviceGetCount, (int* count), cudaGetDeviceCount(count))
SIL_DRIVER(DeviceGet, (int* handle, int ordinal),
           ordinal == 0 ? give(handle, 0) : int{cudaErrorInvalidDevice})
SIL_DRIVER(DeviceGetName, (char* name, int room, int ordinal), give_name(name, room, ordinal))
SIL_DRIVER(DeviceGetAttribute, (int* value, cudaDeviceAttr which, int ordinal),
           cudaDeviceGetAttribute(value, which, ordinal))
SIL_DRIVER(DeviceTotalMem_v2, (std::size_t * bytes, int), give(bytes, device_memory_bytes()))

SIL_DRIVER(DevicePrimaryCtxRetain, (void** context, int ordinal), give_context(context, ordinal))
SIL_DRIVER(DevicePrimaryCtxRelease_v2, (int), cudaSuccess)
SIL_DRIVER(CtxCreate_v2, (void** context, unsigned, int ordinal), give_context(context, ordinal))
SIL_DRIVER(CtxCreate_v4, (void** context, void*, unsigned, int ordinal),
           give_context(context, ordinal))
SIL_DRIVER(CtxDestroy_v2, (void*), cudaDeviceSynchronize())
SIL_DRIVER(CtxSetCurrent, (void*), cudaSuccess)
SIL_DRIVER(CtxGetCurrent, (void** context), give(context, only_context()))
SIL_DRIVER(CtxPushCurrent_v2, (void*), cudaSuccess)
SIL_DRIVER(CtxPopCurrent_v2, (void** context),
           context != nullptr ? give(context, only_context()) : 0)
SIL_DRIVER(CtxGetDevice, (int* ordinal), cudaGetDevice(ordinal))
SIL_DRIVER(CtxSynchronize, (), cudaDeviceSynchronize())

SIL_DRIVER(MemAlloc_v2, (void** start, std::size_t bytes), cudaMalloc(start, bytes))
SIL_DRIVER(MemAllocManaged, (void** start, std::size_t bytes, unsigned flags),
           cudaMallocManaged(start, bytes, flags))
SIL_DRIVER(MemAllocHost_v2, (void** start, std::size_t bytes), cudaMallocHost(start, bytes))
SIL_DRIVER(MemHostAlloc, (void** start, std::size_t bytes, unsigned flags),
           cudaHostAlloc(start, bytes, flags))
SIL_DRIVER(MemFree_v2, (void* start), cudaFree(start))
SIL_DRIVER(MemFreeHost, (void* start), cudaFreeHost(start))
SIL_DRIVER(MemGetInfo_v2, (std::size_t * left, std::size_t* all), cudaMemGetInfo(left, all))

#define SIL_DRIVER_COPY(way, version, kind)                                         \
  SIL_DRIVER(Memcpy##way##version, (void* to, const void* from, std::size_t bytes), \
             cudaMemcpy(to, from, bytes, kind))                                     \
  SIL_DRIVER(Memcpy##way##Async##version,                                           \
             (void* to, const void* from, std::size_t bytes, cudaStream_t stream),  \
             cudaMemcpyAsync(to, from, bytes, kind, stream))
SIL_DRIVER_COPY(, , cudaMemcpyDefault)
SIL_DRIVER_COPY(HtoD, _v2, cudaMemcpyHostToDevice)
SIL_DRIVER_COPY(DtoH, _v2, cudaMemcpyDeviceToHost)
SIL_DRIVER_COPY(DtoD, _v2, cudaMemcpyDeviceToDevice)

SIL_DRIVER(MemsetD8_v2, (void* to, unsigned char value, std::size_t count),
           cudaMemset(to, value, count))
SIL_DRIVER(MemsetD8Async, (void* to, unsigned char value, std::size_t count, cudaStream_t stream),
           cudaMemsetAsync(to, value, count, stream))
SIL_DRIVER(MemsetD32_v2, (void* to, unsigned value, std::size_t count),
           fill_words(to, value, count, nullptr))
SIL_DRIVER(MemsetD32Async, (void* to, unsigned value, std::size_t count, cudaStream_t stream),
           fill_words(to, value, count, stream))

SIL_DRIVER(StreamCreate, (cudaStream_t * stream, unsigned flags),
           cudaStreamCreateWithFlags(stream, flags))
SIL_DRIVER(StreamDestroy_v2, (cudaStream_t stream), cudaStreamDestroy(stream))
SIL_DRIVER(StreamSynchronize, (cudaStream_t stream), cudaStreamSynchronize(stream))
SIL_DRIVER(StreamQuery, (cudaStream_t stream), cudaStreamQuery(stream))
SIL_DRIVER(StreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
           cudaStreamWaitEvent(stream, event, flags))
SIL_DRIVER(EventCreate, (cudaEvent_t * event, unsigned flags),
           cudaEventCreateWithFlags(event, flags))
SIL_DRIVER(EventDestroy_v2, (cudaEvent_t event), cudaEventDestroy(event))
SIL_DRIVER(EventRecord, (cudaEvent_t event, cudaStream_t stream), cudaEventRecord(event, stream))
SIL_DRIVER(EventSynchronize, (cudaEvent_t event), cudaEventSynchronize(event))
SIL_DRIVER(EventQuery, (cudaEvent_t event), cudaEventQuery(event))
SIL_DRIVER(EventElapsedTime, (float* time, cudaEvent_t start, cudaEvent_t end),
           cudaEventElapsedTime(time, start, end))

}  // namespace sil::emulator
