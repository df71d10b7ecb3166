// Every kernel copies x to y, in blocks of 64 threads. The faulty ones may get the numbers right.
#define INDEX (blockIdx.x * 64 + threadIdx.x)

template <class Condition>
__device__ void copy_in_branches(const int* x, int* y, Condition condition) {
  if (condition) {
    y[INDEX] = x[INDEX];
    __syncthreads();
  } else {
    __syncthreads();
    y[INDEX] = x[INDEX];
  }
}
__global__ void branch_by_block(int n, const int* x, int* y) { copy_in_branches(x, y, blockIdx.x % 2); }
__global__ void branch_by_warp(int n, const int* x, int* y) { copy_in_branches(x, y, threadIdx.x / 32); }

__global__ void early_return(int n, const int* x, int* y) {
  __shared__ int tile[64];
  tile[threadIdx.x] = x[INDEX];
  __syncthreads();
  if (threadIdx.x >= 32) return;
  y[INDEX + 32] = tile[threadIdx.x + 32];
  __syncthreads();
  y[INDEX] = tile[threadIdx.x];
}

__global__ void mask_of_own_half(int n, const int* x, int* y) {
  y[INDEX] = x[INDEX];
  __syncwarp(threadIdx.x % 32 < 16 ? 0x0000ffffu : 0xffff0000u);
}
__global__ void mask_without_self(int n, const int* x, int* y) {
  y[INDEX] = x[INDEX];
  if (threadIdx.x % 32 <= 16) __syncwarp(0x0000ffffu);
}

// Lanes 8 to 15 read lanes that take no part.
template <int kUsers>
__device__ void shuffle_in_half(const int* x, int* y) {
  const int lane = threadIdx.x % 32;
  int value = x[INDEX];
  if (lane < 16) {
    const int zero = __shfl_down_sync(0x0000ffffu, 0, 8);
    if (lane < kUsers) value ^= zero;
  }
  y[INDEX] = value;
}
__global__ void absent_lane_discarded(int n, const int* x, int* y) { shuffle_in_half<8>(x, y); }
__global__ void absent_lane_used(int n, const int* x, int* y) { shuffle_in_half<16>(x, y); }
