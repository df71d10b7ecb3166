// The same by cuBLAS and by a graph, whose work is not queued through the caller's runtime calls.
#include <cublas_v2.h>

enum Where { given, forgotten, not_joined };

template <Where kWhere>
void by_cublas(int n, const float* x, float* y, cudaStream_t stream) {
  static cublasHandle_t handle;
  static cudaStream_t side;
  static cudaEvent_t ready;
  if (!handle) {
    cublasCreate(&handle);
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    cudaEventCreate(&ready);
  }
  if (kWhere == given) cublasSetStream(handle, stream);
  if (kWhere == not_joined) {
    cudaEventRecord(ready, stream);
    cudaStreamWaitEvent(side, ready, 0);
    cublasSetStream(handle, side);
  }
  const float two = 2;
  cublasScopy(handle, n, x, 1, y, 1);
  cublasSscal(handle, n, &two, y, 1);
}

__global__ void doubled(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}

void by_graph(int n, const float* x, float* y, cudaStream_t stream) {
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  doubled<<<(n + 255) / 256, 256, 0, stream>>>(n, x, y);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&runnable, graph, 0);
  cudaGraphLaunch(runnable, stream);
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}
