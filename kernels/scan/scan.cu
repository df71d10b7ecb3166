// Inclusive prefix sums in three launches: scan each block, scan the blocks' totals, and add to
// each block the total of those before it.
#include <cuda_runtime.h>

constexpr int kBlock = 256;

// `x` and `sums` may be the same array. `totals` may be null.
__global__ void scan_blocks(const int* x, int* sums, int* totals, int n) {
  __shared__ int partial[kBlock];
  const int t = threadIdx.x;
  const int i = blockIdx.x * kBlock + t;
  // sil: no-mutate(0 to 1): padding reaches only the last block's total, which is unused.
  partial[t] = i < n ? x[i] : 0;
  __syncthreads();

  // sil: no-mutate(bound): the same distances add something either way.
  for (int distance = 1; distance < kBlock; distance *= 2) {
    const int earlier = t >= distance ? partial[t - distance] : 0;
    __syncthreads();  // Everyone has read before anyone writes.
    partial[t] += earlier;
    __syncthreads();
  }

  if (i < n) sums[i] = partial[t];
  if (totals != nullptr && t == kBlock - 1) totals[blockIdx.x] = partial[t];
}

__global__ void add_earlier_blocks(int* sums, const int* totals, int n) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  if (blockIdx.x > 0 && i < n) sums[i] += totals[blockIdx.x - 1];
}

// Takes device pointers. `totals` is workspace, with an element for each block. One block scans
// it, so n is at most kBlock * kBlock.
void inclusive_scan(const int* x, int* sums, int* totals, int n) {
  const int blocks = (n + kBlock - 1) / kBlock;
  scan_blocks<<<blocks, kBlock>>>(x, sums, totals, n);
  scan_blocks<<<1, kBlock>>>(totals, totals, nullptr, blocks);
  add_earlier_blocks<<<blocks, kBlock>>>(sums, totals, n);
}
