// The spectrum of each row of real samples, without its mirrored half.
#include <cufft.h>

void spectrum(int rows, int n, const float* samples, cuComplex* bins) {
  cufftHandle plan;
  if (cufftPlan1d(&plan, n, CUFFT_R2C, rows) != CUFFT_SUCCESS) return;
  cufftExecR2C(plan, const_cast<float*>(samples), bins);
  cudaDeviceSynchronize();
  cufftDestroy(plan);
}
