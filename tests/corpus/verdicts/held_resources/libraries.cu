// The same with handles that only a GPU has.
#include <cublas_v2.h>
#include <cufft.h>

__global__ void doubled(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}

enum Handle { none, blas, fft_plan, array, texture, graph, runnable_graph };

template <Handle kLeaked>
void with_handles(int n, const float* x, float* y) {
  if (kLeaked == none || kLeaked == blas) {
    cublasHandle_t handle;
    cublasCreate(&handle);
    if (kLeaked == none) cublasDestroy(handle);
  }
  if (kLeaked == none || kLeaked == fft_plan) {
    cufftHandle plan;
    int length = 64;
    if (cufftPlanMany(&plan, 1, &length, nullptr, 1, 64, nullptr, 1, 64, CUFFT_C2C, 2) != 0) return;
    if (kLeaked == none) cufftDestroy(plan);
  }
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {};
  cudaMalloc3DArray(&resource.res.array.array, &format, make_cudaExtent(8, 8, 8));
  const cudaTextureDesc sampling = {};
  cudaTextureObject_t sampler;
  cudaCreateTextureObject(&sampler, &resource, &sampling, nullptr);
  cudaGraph_t plan_of_work;
  cudaGraphExec_t runnable;
  cudaGraphCreate(&plan_of_work, 0);
  cudaGraphInstantiateWithFlags(&runnable, plan_of_work, 0);
  doubled<<<(n + 255) / 256, 256>>>(n, x, y);
  if (kLeaked != runnable_graph) cudaGraphExecDestroy(runnable);
  if (kLeaked != graph) cudaGraphDestroy(plan_of_work);
  if (kLeaked != texture) cudaDestroyTextureObject(sampler);
  if (kLeaked != array) cudaFreeArray(resource.res.array.array);
}
