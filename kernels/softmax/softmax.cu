// The softmax of each row, one warp to a row. Subtracting the row's maximum keeps exp in range.
#include <math.h>

constexpr unsigned kAllLanes = 0xffffffff;

template <bool kFast>
__device__ float exponential(float x) {
  return kFast ? __expf(x) : expf(x);
}

// Blocks are 32 threads wide, so a warp leaves or stays as a whole.
template <bool kFast>
__global__ void softmax(const float* x, float* y, int rows, int columns) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  x += row * columns;
  y += row * columns;

  float largest = -INFINITY;
  for (int i = threadIdx.x; i < columns; i += 32) largest = fmaxf(largest, x[i]);
  // sil: no-mutate(16 to 17): 17, 8, 4, 2 and 1 reach every lane too.
  for (int offset = 16; offset > 0; offset /= 2) {
    largest = fmaxf(largest, __shfl_xor_sync(kAllLanes, largest, offset));
  }

  float sum = 0;
  for (int i = threadIdx.x; i < columns; i += 32) sum += exponential<kFast>(x[i] - largest);
  // sil: no-mutate(16 to 17): as above.
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(kAllLanes, sum, offset);

  for (int i = threadIdx.x; i < columns; i += 32) y[i] = exponential<kFast>(x[i] - largest) / sum;
}
