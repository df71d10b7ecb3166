// Launching kernels, and sharing loops among their threads.
#pragma once

#include "ml_call.cuh"

namespace ml {

constexpr unsigned kThreadsPerBlock = 256;
// The elements that a thread of each_along_x has in flight.
constexpr int kTile = 4;

inline unsigned power_of_two_for(double count, unsigned most) {
  unsigned power = 1;
  while (power < most && power < count) power *= 2;
  return power;
}

// Any grid gives the same results, since threads stride over what it does not cover.
struct Grid {
  // Each thread takes `tile` iterations along x at once, and has `own_bytes` of arrays.
  explicit Grid(double x, double y = 1, double z = 1, int tile = 1, double own_bytes = 0) {
    constexpr double kFewThreads = 32768;
    constexpr Index kManyThreads = 1 << 20;
    constexpr double kMostOwnBytes = 256 << 20;
    x /= tile;
    // Smaller blocks spread a small grid over more multiprocessors.
    const unsigned most = x * y * z < kFewThreads ? 64 : kThreadsPerBlock;
    threads.x = power_of_two_for(x, y > 1 ? most / 2 : most);
    threads.y = power_of_two_for(y, most / threads.x);
    const auto cover = [](double count, double limit) {
      return unsigned(ml::max(ml::min(ml::ceil(count), limit), 1.0));
    };
    blocks = dim3(cover(x / threads.x, 1 << 22), cover(y / threads.y, 32768), cover(z, 32768));
    // Starting a thread costs as much as a short iteration, so on a large grid each takes up to 16.
    for (unsigned* side : {&blocks.x, &blocks.y, &blocks.x, &blocks.y}) {
      if (tile == 1 && *side >= 8 && size() >= 2 * kManyThreads) *side = (*side + 1) / 2;
    }
    for (unsigned* side : {&blocks.z, &blocks.y, &blocks.x, &threads.y, &threads.x}) {
      while (*side > 1 && (size() * own_bytes > kMostOwnBytes || size() > Index(1) << 32))
        *side = (*side + 1) / 2;
    }
  }

  Index size() const {
    return ml::to_index(
        ml::min(1.0 * blocks.x * blocks.y * blocks.z * threads.x * threads.y, 1e18));
  }

  dim3 blocks;
  dim3 threads;
};

// The elements of a thread's array, from a bound that may have been rounded.
inline Index room_for(double most) { return to_index(ml::min(ml::max(ml::ceil(most), 1.0), 1e12)); }

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Grid& grid, Arguments... arguments) {
#ifdef __CUDACC__
  kernel<<<grid.blocks, grid.threads>>>(Parameters(arguments)...);
  check(cudaGetLastError());
#else
  static_cast<void>(grid);
  kernel(arguments...);
#endif
}

// One thread's iterations of a loop, for `for (Index i : along_x(n))`.
struct Iterations {
  Index at;
  Index stride;
  Index count;

  __device__ Iterations begin() const { return *this; }
  __device__ Iterations end() const { return *this; }
  __device__ bool operator!=(const Iterations& /*end*/) const { return at < count; }
  __device__ Index operator*() const { return at; }
  __device__ void operator++() { at += stride; }
};

__device__ inline Iterations along_x(Index count) {
  return {Index(blockIdx.x) * blockDim.x + threadIdx.x, Index(gridDim.x) * blockDim.x, count};
}
__device__ inline Iterations along_y(Index count) {
  return {Index(blockIdx.y) * blockDim.y + threadIdx.y, Index(gridDim.y) * blockDim.y, count};
}
__device__ inline Iterations along_z(Index count) { return {blockIdx.z, gridDim.z, count}; }

// For short iterations. One load at a time would leave the memory idle.
template <class Iteration>
__device__ inline void each_along_x(Index count, const Iteration& iteration) {
  const Index width = blockDim.x;
  for (Index first = blockIdx.x * width * kTile + threadIdx.x; first < count;
       first += gridDim.x * width * kTile) {
    if (ML_ON_GPU && first + (kTile - 1) * width < count) {
      ML_UNROLL
      for (int k = 0; k < kTile; ++k) iteration(first + k * width);
    } else {
      for (Index at = first; at < ml::min(count, first + kTile * width); at += width) iteration(at);
    }
  }
}

// This thread's `room` elements of `shares`.
template <class T>
__device__ inline T* own_part(T* shares, Index room) {
  const Index block = (Index(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  return shares + ((block * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) * room;
}

template <class T>
__device__ inline void copy_here(T* to, const T* from, Index count) {
  for (Index at = 0; at < count; ++at) to[at] = from[at];
}

// A thread's first failed check, which it reports as it ends.
class Faults {
 public:
  __device__ explicit Faults(int* word) : word_(word) {}
  Faults(const Faults&) = delete;
  __device__ ~Faults() {
    if (own_ != 0) atomicCAS(word_, 0, own_);
  }

  __device__ void note(int check_number) { own_ = own_ != 0 ? own_ : check_number; }
  __device__ bool has_own() const { return own_ != 0; }
  // Then memory may hold anything, and a loop that depends on it might never end.
  // Only earlier kernels matter, so a GPU may take it from its cache.
  __device__ bool has_earlier() const {
    return ML_ON_GPU ? *word_ != 0 : *static_cast<volatile int*>(word_) != 0;
  }

 private:
  int* word_;
  int own_ = 0;
};

}  // namespace ml
