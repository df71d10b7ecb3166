// C = A B for square column-major matrices on the device.
#include <cublas_v2.h>

static cublasHandle_t handle;

void open_library() { cublasCreate(&handle); }
void close_library() { cublasDestroy(handle); }

void sgemm(int n, const float* a, const float* b, float* c, cudaStream_t stream) {
  const float one = 1;
  const float zero = 0;
  cublasSetStream(handle, stream);
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n);
}
