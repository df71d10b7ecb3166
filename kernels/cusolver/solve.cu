// Solves A x = b for a symmetric positive definite A, by Cholesky's method. Returns 0 if A is one.
#include <cusolverDn.h>

int solve(int n, const double* a, double* b_then_x, double* factor) {
  constexpr cublasFillMode_t kLower = CUBLAS_FILL_MODE_LOWER;
  cusolverDnHandle_t handle;
  cusolverDnCreate(&handle);
  cudaMemcpy(factor, a, sizeof(double) * n * n, cudaMemcpyDeviceToDevice);
  int room = 0;
  cusolverDnDpotrf_bufferSize(handle, kLower, n, factor, n, &room);
  double* workspace;
  int* status;
  cudaMalloc(&workspace, sizeof(double) * room);
  cudaMalloc(&status, sizeof(int));

  cusolverDnDpotrf(handle, kLower, n, factor, n, workspace, room, status);
  int failed_column = -1;
  cudaMemcpy(&failed_column, status, sizeof(int), cudaMemcpyDeviceToHost);
  cusolverDnDpotrs(handle, kLower, n, 1, factor, n, b_then_x, n, status);

  cudaFree(status);
  cudaFree(workspace);
  cusolverDnDestroy(handle);
  return failed_column;
}
