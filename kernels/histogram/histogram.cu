// Counts how often each byte value occurs. A block counts in shared memory, and then adds its
// counts to the result.
constexpr int kBins = 256;

__global__ void histogram(const unsigned char* values, int n, unsigned* counts) {
  __shared__ unsigned block_counts[kBins];
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) block_counts[bin] = 0;
  __syncthreads();

  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&block_counts[values[i]], 1u);
  }
  __syncthreads();

  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) {
    atomicAdd(&counts[bin], block_counts[bin]);
  }
}
