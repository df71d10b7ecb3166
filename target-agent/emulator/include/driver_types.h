// The types and constants of the CUDA runtime API. Valid as C and as C++.
#pragma once

// Code may test for the toolkit's include guard.
#define __DRIVER_TYPES_H__  // NOLINT(bugprone-reserved-identifier)

#include <limits.h>
#include <stddef.h>

#include "silpil_cpu/errors.h"
#include "silpil_cpu/qualifiers.h"
#include "vector_types.h"

// Callers may pass any number as one of these enums, and the runtime must be able to refuse it.
#ifdef __cplusplus
#define SILPIL_OF_ANY_INT : int
#else
#define SILPIL_OF_ANY_INT
#endif

// NOLINTBEGIN(modernize-use-using, bugprone-macro-parentheses)
#define SILPIL_ERROR_VALUE(name, value, text) name = value,
enum cudaError SILPIL_OF_ANY_INT { SILPIL_CUDA_ERRORS(SILPIL_ERROR_VALUE) };
#undef SILPIL_ERROR_VALUE
typedef enum cudaError cudaError_t;

typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef void (*cudaHostFn_t)(void* data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void* data);

#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaEventRecordDefault 0
#define cudaEventWaitDefault 0
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaHostRegisterReadOnly 8
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceMapHost 8
#define cudaDeviceLmemResizeToMax 16
#define cudaOccupancyDefault 0
#define cudaCpuDeviceId (-1)
#define cudaInvalidDeviceId (-2)

enum cudaMemcpyKind SILPIL_OF_ANY_INT {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault,
};
enum cudaMemoryType SILPIL_OF_ANY_INT {
  cudaMemoryTypeUnregistered,
  cudaMemoryTypeHost,
  cudaMemoryTypeDevice,
  cudaMemoryTypeManaged,
};
enum cudaMemoryAdvise SILPIL_OF_ANY_INT {
  cudaMemAdviseSetReadMostly = 1,
  cudaMemAdviseUnsetReadMostly,
  cudaMemAdviseSetPreferredLocation,
  cudaMemAdviseUnsetPreferredLocation,
  cudaMemAdviseSetAccessedBy,
  cudaMemAdviseUnsetAccessedBy,
};
enum cudaFuncCache SILPIL_OF_ANY_INT {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual,
};
enum cudaSharedMemConfig SILPIL_OF_ANY_INT {
  cudaSharedMemBankSizeDefault,
  cudaSharedMemBankSizeFourByte,
  cudaSharedMemBankSizeEightByte,
};
enum cudaSharedCarveout SILPIL_OF_ANY_INT {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1 = 0,
  cudaSharedmemCarveoutMaxShared = 100,
};
enum cudaFuncAttribute SILPIL_OF_ANY_INT {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout = 9,
};
enum cudaLimit SILPIL_OF_ANY_INT {
  cudaLimitStackSize,
  cudaLimitPrintfFifoSize,
  cudaLimitMallocHeapSize
};
enum cudaComputeMode SILPIL_OF_ANY_INT {
  cudaComputeModeDefault,
  cudaComputeModeExclusive,
  cudaComputeModeProhibited,
  cudaComputeModeExclusiveProcess,
};

// Each attribute: its name and number, and the field of cudaDeviceProp that holds it.
#define SILPIL_DEVICE_ATTRIBUTES(X)                                   \
  X(MaxThreadsPerBlock, 1, maxThreadsPerBlock)                        \
  X(MaxBlockDimX, 2, maxThreadsDim[0])                                \
  X(MaxBlockDimY, 3, maxThreadsDim[1])                                \
  X(MaxBlockDimZ, 4, maxThreadsDim[2])                                \
  X(MaxGridDimX, 5, maxGridSize[0])                                   \
  X(MaxGridDimY, 6, maxGridSize[1])                                   \
  X(MaxGridDimZ, 7, maxGridSize[2])                                   \
  X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock)                    \
  X(TotalConstantMemory, 9, totalConstMem)                            \
  X(WarpSize, 10, warpSize)                                           \
  X(MaxPitch, 11, memPitch)                                           \
  X(MaxRegistersPerBlock, 12, regsPerBlock)                           \
  X(ClockRate, 13, clockRate)                                         \
  X(TextureAlignment, 14, textureAlignment)                           \
  X(GpuOverlap, 15, deviceOverlap)                                    \
  X(MultiProcessorCount, 16, multiProcessorCount)                     \
  X(KernelExecTimeout, 17, kernelExecTimeoutEnabled)                  \
  X(Integrated, 18, integrated)                                       \
  X(CanMapHostMemory, 19, canMapHostMemory)                           \
  X(ComputeMode, 20, computeMode)                                     \
  X(ConcurrentKernels, 31, concurrentKernels)                         \
  X(EccEnabled, 32, ECCEnabled)                                       \
  X(PciBusId, 33, pciBusID)                                           \
  X(PciDeviceId, 34, pciDeviceID)                                     \
  X(MemoryClockRate, 36, memoryClockRate)                             \
  X(GlobalMemoryBusWidth, 37, memoryBusWidth)                         \
  X(L2CacheSize, 38, l2CacheSize)                                     \
  X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor)     \
  X(AsyncEngineCount, 40, asyncEngineCount)                           \
  X(UnifiedAddressing, 41, unifiedAddressing)                         \
  X(PciDomainId, 50, pciDomainID)                                     \
  X(TexturePitchAlignment, 51, texturePitchAlignment)                 \
  X(ComputeCapabilityMajor, 75, major)                                \
  X(ComputeCapabilityMinor, 76, minor)                                \
  X(StreamPrioritiesSupported, 78, streamPrioritiesSupported)         \
  X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor) \
  X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor)         \
  X(ManagedMemory, 83, managedMemory)                                 \
  X(PageableMemoryAccess, 88, pageableMemoryAccess)                   \
  X(ConcurrentManagedAccess, 89, concurrentManagedAccess)             \
  X(CooperativeLaunch, 95, cooperativeLaunch)                         \
  X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin)         \
  X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor)      \
  X(MemoryPoolsSupported, 115, memoryPoolsSupported)

#define SILPIL_ATTRIBUTE_VALUE(name, value, field) cudaDevAttr##name = value,
enum cudaDeviceAttr SILPIL_OF_ANY_INT { SILPIL_DEVICE_ATTRIBUTES(SILPIL_ATTRIBUTE_VALUE) };
#undef SILPIL_ATTRIBUTE_VALUE

struct cudaDeviceProp {
  char name[256];
  int major, minor;
  size_t totalGlobalMem, totalConstMem, memPitch, textureAlignment, texturePitchAlignment;
  size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
  int warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  int multiProcessorCount, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
  int regsPerBlock, regsPerMultiprocessor;
  int clockRate, memoryClockRate, memoryBusWidth, l2CacheSize;
  int pciBusID, pciDeviceID, pciDomainID;
  int computeMode, integrated, kernelExecTimeoutEnabled, ECCEnabled;
  int deviceOverlap, asyncEngineCount, concurrentKernels, streamPrioritiesSupported;
  int canMapHostMemory, unifiedAddressing, managedMemory, concurrentManagedAccess;
  int pageableMemoryAccess, memoryPoolsSupported, cooperativeLaunch;
  size_t reservedSharedMemPerBlock;
  // Code that is compiled from source has no textures, so these are 0.
  int maxTexture1D, maxTexture2D[2], maxTexture3D[3];
};

// Laid out as the start of the toolkit's.
struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion;
  int cacheModeCA, maxDynamicSharedSizeBytes, preferredShmemCarveout;
};

struct cudaPointerAttributes {
  enum cudaMemoryType type;
  int device;
  void* devicePointer;
  void* hostPointer;
};

struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPos {
  size_t x, y, z;
};

typedef struct cudaArray* cudaArray_t;
struct cudaMemcpy3DParms {
  cudaArray_t srcArray;
  struct cudaPos srcPos;
  struct cudaPitchedPtr srcPtr;
  cudaArray_t dstArray;
  struct cudaPos dstPos;
  struct cudaPitchedPtr dstPtr;
  struct cudaExtent extent;
  enum cudaMemcpyKind kind;
};
// NOLINTEND(modernize-use-using, bugprone-macro-parentheses)
