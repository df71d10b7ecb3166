// Textures and graphs are not emulated. Their everyday names are declared, so that a file which
// uses them builds and its other kernels run; a call ends the run as `unsupported`.
#pragma once

#include "../driver_types.h"
#include "hooks.h"

#define SILPIL_REFUSED(Result, name, feature)                                      \
  template <class Texel = void, class... Arguments>                                \
  Result name(Arguments&&...) {                                                    \
    silpil_cpu::unsupported(feature " (" #name ")", silpil_cpu::Site{nullptr, 0}); \
  }

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;
typedef const struct cudaArray* cudaArray_const_t;
enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat
};
enum cudaResourceType {
  cudaResourceTypeArray,
  cudaResourceTypeMipmappedArray,
  cudaResourceTypeLinear,
  cudaResourceTypePitch2D
};
enum cudaTextureAddressMode {
  cudaAddressModeWrap,
  cudaAddressModeClamp,
  cudaAddressModeMirror,
  cudaAddressModeBorder
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
};
struct cudaResourceDesc {
  struct Resource {
    cudaArray_t array;
    void* devPtr;
    cudaChannelFormatDesc desc;
    size_t sizeInBytes, width, height, pitchInBytes;
  };
  cudaResourceType resType;
  union {
    Resource array, linear, pitch2D;
  } res;
};
struct cudaTextureDesc {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode;
  cudaTextureReadMode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
};

SILPIL_REFUSED(Texel, tex1Dfetch, "textures")
SILPIL_REFUSED(Texel, tex1D, "textures")
SILPIL_REFUSED(Texel, tex2D, "textures")
SILPIL_REFUSED(Texel, tex3D, "textures")
SILPIL_REFUSED(cudaChannelFormatDesc, cudaCreateChannelDesc, "textures")
SILPIL_REFUSED(cudaError_t, cudaCreateTextureObject, "textures")
SILPIL_REFUSED(cudaError_t, cudaDestroyTextureObject, "textures")
SILPIL_REFUSED(cudaError_t, cudaMallocArray, "CUDA arrays")
SILPIL_REFUSED(cudaError_t, cudaMalloc3DArray, "CUDA arrays")
SILPIL_REFUSED(cudaError_t, cudaFreeArray, "CUDA arrays")
SILPIL_REFUSED(cudaError_t, cudaMemcpyToArray, "CUDA arrays")
SILPIL_REFUSED(cudaError_t, cudaMemcpy2DToArray, "CUDA arrays")

typedef struct CUgraph_st* cudaGraph_t;
typedef struct CUgraphExec_st* cudaGraphExec_t;
enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal,
  cudaStreamCaptureModeThreadLocal,
  cudaStreamCaptureModeRelaxed
};

SILPIL_REFUSED(cudaError_t, cudaStreamBeginCapture, "CUDA graphs")
SILPIL_REFUSED(cudaError_t, cudaStreamEndCapture, "CUDA graphs")
SILPIL_REFUSED(cudaError_t, cudaGraphInstantiate, "CUDA graphs")
SILPIL_REFUSED(cudaError_t, cudaGraphLaunch, "CUDA graphs")
SILPIL_REFUSED(cudaError_t, cudaGraphDestroy, "CUDA graphs")
SILPIL_REFUSED(cudaError_t, cudaGraphExecDestroy, "CUDA graphs")

#undef SILPIL_REFUSED
