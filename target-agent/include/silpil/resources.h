// What an entry can leak, and the functions that make and free it on a GPU. It suits C++14.
#pragma once

namespace sil_module {

using Size = decltype(sizeof 0);

struct Resource {
  // It tells the kinds apart, and is shown to users.
  const char* plural;
  // A guess at the memory that each takes beyond its known size. It limits how many are leaked on
  // purpose, to be sure of a leak.
  Size overhead_bytes;
};

constexpr Size kSmallOverhead = Size{1} << 18;
constexpr Size kLargeOverhead = Size{1} << 23;

constexpr Resource kDeviceBuffers = {"device buffers", kSmallOverhead};
constexpr Resource kManagedBuffers = {"managed buffers", kSmallOverhead};
constexpr Resource kPinnedBuffers = {"pinned buffers", kSmallOverhead};
constexpr Resource kRegisteredRanges = {"registered host ranges", kSmallOverhead};
// From malloc, calloc, realloc and new[]. A single object may be deleted unseen, by the C++
// library.
constexpr Resource kHostBuffers = {"host buffers", 256};
constexpr Resource kStreams = {"streams", kSmallOverhead};
constexpr Resource kEvents = {"events", 1024};
constexpr Resource kPools = {"memory pools", kLargeOverhead};
constexpr Resource kArrays = {"CUDA arrays", kLargeOverhead};
constexpr Resource kTextures = {"texture objects", 1024};
constexpr Resource kSurfaces = {"surface objects", 1024};
constexpr Resource kGraphs = {"graphs", kSmallOverhead};
constexpr Resource kExecutableGraphs = {"executable graphs", kSmallOverhead};
constexpr Resource kCublasHandles = {"cuBLAS handles", kLargeOverhead};
constexpr Resource kCufftPlans = {"cuFFT plans", kLargeOverhead};
constexpr Resource kCurandGenerators = {"cuRAND generators", kLargeOverhead};
constexpr Resource kCusolverHandles = {"cuSOLVER handles", kLargeOverhead};
constexpr Resource kCusparseHandles = {"cuSPARSE handles", kLargeOverhead};
constexpr Resource kCudnnHandles = {"cuDNN handles", kLargeOverhead};
constexpr Resource kDescriptors = {"library descriptors", 1024};

}  // namespace sil_module

// Those that runtime_shim.cpp only counts. Each has its kind, and an integer of its handle's size.
// A maker also has two indices of parameters: the one that receives the handle, and the one that
// gives the bytes, or 2 if none does. A freer takes the handle first.
#define SIL_MAKERS_AND_FREERS(MAKER, FREER)                                 \
  MAKER(cudaMallocAsync_ptsz, kDeviceBuffers, Size, 0, 1)                   \
  MAKER(cudaMallocFromPoolAsync, kDeviceBuffers, Size, 0, 1)                \
  MAKER(cudaMallocFromPoolAsync_ptsz, kDeviceBuffers, Size, 0, 1)           \
  MAKER(cuMemAlloc_v2, kDeviceBuffers, Size, 0, 1)                          \
  FREER(cuMemFree_v2, kDeviceBuffers, Size)                                 \
  FREER(cuMemFreeAsync, kDeviceBuffers, Size)                               \
  FREER(cuMemFreeAsync_ptsz, kDeviceBuffers, Size)                          \
  FREER(cudaFreeHost, kPinnedBuffers, Size)                                 \
  FREER(cuMemFreeHost, kPinnedBuffers, Size)                                \
  FREER(cudaHostUnregister, kRegisteredRanges, Size)                        \
  FREER(cuMemHostUnregister, kRegisteredRanges, Size)                       \
  FREER(free, kHostBuffers, Size)                                           \
  FREER(_ZdlPv, kHostBuffers, Size)                                         \
  FREER(_ZdlPvm, kHostBuffers, Size)                                        \
  FREER(_ZdaPv, kHostBuffers, Size)                                         \
  FREER(_ZdaPvm, kHostBuffers, Size)                                        \
  MAKER(cudaStreamCreate, kStreams, Size, 0, 2)                             \
  MAKER(cudaStreamCreateWithFlags, kStreams, Size, 0, 2)                    \
  MAKER(cudaStreamCreateWithPriority, kStreams, Size, 0, 2)                 \
  MAKER(cuStreamCreate, kStreams, Size, 0, 2)                               \
  FREER(cudaStreamDestroy, kStreams, Size)                                  \
  FREER(cuStreamDestroy_v2, kStreams, Size)                                 \
  MAKER(cudaEventCreate, kEvents, Size, 0, 2)                               \
  MAKER(cudaEventCreateWithFlags, kEvents, Size, 0, 2)                      \
  MAKER(cuEventCreate, kEvents, Size, 0, 2)                                 \
  FREER(cudaEventDestroy, kEvents, Size)                                    \
  FREER(cuEventDestroy_v2, kEvents, Size)                                   \
  MAKER(cudaMemPoolCreate, kPools, Size, 0, 2)                              \
  FREER(cudaMemPoolDestroy, kPools, Size)                                   \
  MAKER(cudaMallocArray, kArrays, Size, 0, 2)                               \
  MAKER(cudaMalloc3DArray, kArrays, Size, 0, 2)                             \
  MAKER(cudaMallocMipmappedArray, kArrays, Size, 0, 2)                      \
  FREER(cudaFreeArray, kArrays, Size)                                       \
  FREER(cudaFreeMipmappedArray, kArrays, Size)                              \
  MAKER(cudaCreateTextureObject, kTextures, Size, 0, 2)                     \
  MAKER(cudaCreateTextureObject_v2, kTextures, Size, 0, 2)                  \
  FREER(cudaDestroyTextureObject, kTextures, Size)                          \
  MAKER(cudaCreateSurfaceObject, kSurfaces, Size, 0, 2)                     \
  FREER(cudaDestroySurfaceObject, kSurfaces, Size)                          \
  MAKER(cudaGraphCreate, kGraphs, Size, 0, 2)                               \
  MAKER(cudaGraphClone, kGraphs, Size, 0, 2)                                \
  MAKER(cudaStreamEndCapture, kGraphs, Size, 1, 2)                          \
  MAKER(cudaStreamEndCapture_ptsz, kGraphs, Size, 1, 2)                     \
  FREER(cudaGraphDestroy, kGraphs, Size)                                    \
  MAKER(cudaGraphInstantiate, kExecutableGraphs, Size, 0, 2)                \
  MAKER(cudaGraphInstantiateWithFlags, kExecutableGraphs, Size, 0, 2)       \
  MAKER(cudaGraphInstantiateWithParams, kExecutableGraphs, Size, 0, 2)      \
  MAKER(cudaGraphInstantiateWithParams_ptsz, kExecutableGraphs, Size, 0, 2) \
  FREER(cudaGraphExecDestroy, kExecutableGraphs, Size)                      \
  MAKER(cublasCreate_v2, kCublasHandles, Size, 0, 2)                        \
  MAKER(cublasLtCreate, kCublasHandles, Size, 0, 2)                         \
  FREER(cublasDestroy_v2, kCublasHandles, Size)                             \
  FREER(cublasLtDestroy, kCublasHandles, Size)                              \
  MAKER(cufftCreate, kCufftPlans, unsigned, 0, 2)                           \
  MAKER(cufftPlan1d, kCufftPlans, unsigned, 0, 2)                           \
  MAKER(cufftPlan2d, kCufftPlans, unsigned, 0, 2)                           \
  MAKER(cufftPlan3d, kCufftPlans, unsigned, 0, 2)                           \
  MAKER(cufftPlanMany, kCufftPlans, unsigned, 0, 2)                         \
  FREER(cufftDestroy, kCufftPlans, unsigned)                                \
  MAKER(curandCreateGenerator, kCurandGenerators, Size, 0, 2)               \
  FREER(curandDestroyGenerator, kCurandGenerators, Size)                    \
  MAKER(cusolverDnCreate, kCusolverHandles, Size, 0, 2)                     \
  FREER(cusolverDnDestroy, kCusolverHandles, Size)                          \
  MAKER(cusparseCreate, kCusparseHandles, Size, 0, 2)                       \
  FREER(cusparseDestroy, kCusparseHandles, Size)                            \
  MAKER(cudnnCreate, kCudnnHandles, Size, 0, 2)                             \
  FREER(cudnnDestroy, kCudnnHandles, Size)                                  \
  MAKER(cublasLtMatmulDescCreate, kDescriptors, Size, 0, 2)                 \
  MAKER(cublasLtMatrixLayoutCreate, kDescriptors, Size, 0, 2)               \
  MAKER(cusparseCreateCsr, kDescriptors, Size, 0, 2)                        \
  MAKER(cusparseCreateDnVec, kDescriptors, Size, 0, 2)                      \
  MAKER(cusparseCreateDnMat, kDescriptors, Size, 0, 2)                      \
  MAKER(cudnnCreateTensorDescriptor, kDescriptors, Size, 0, 2)              \
  MAKER(cudnnCreateFilterDescriptor, kDescriptors, Size, 0, 2)              \
  MAKER(cudnnCreateConvolutionDescriptor, kDescriptors, Size, 0, 2)         \
  FREER(cublasLtMatmulDescDestroy, kDescriptors, Size)                      \
  FREER(cublasLtMatrixLayoutDestroy, kDescriptors, Size)                    \
  FREER(cusparseDestroySpMat, kDescriptors, Size)                           \
  FREER(cusparseDestroyDnVec, kDescriptors, Size)                           \
  FREER(cusparseDestroyDnMat, kDescriptors, Size)                           \
  FREER(cudnnDestroyTensorDescriptor, kDescriptors, Size)                   \
  FREER(cudnnDestroyFilterDescriptor, kDescriptors, Size)                   \
  FREER(cudnnDestroyConvolutionDescriptor, kDescriptors, Size)
