#include <cuda_runtime.h>

namespace img {
enum class Edge : unsigned char { zero = 1 << 1, clamp, wrap = clamp + 4 };

template <class T>
struct View {
  int width;
  T* __restrict__ data;
  int pitch;
};
}  // namespace img

struct Pair {
  img::View<float> from;
  float gain;
  void* unused;
};

__global__ void shift(int n, const float* x, float* y, img::Edge edge) {
  const int i = threadIdx.x;
  y[i] = i + 1 < n ? x[i + 1] : edge == img::Edge::zero ? 0 : x[edge == img::Edge::wrap ? 0 : i];
}

__global__ void add(int n, const float* x, const float* bias, float* y, float gain = 2.5f,
                    const int* skip = nullptr) {
  const int i = threadIdx.x;
  if (i < n && skip == nullptr) y[i] = gain * x[i] + (bias != nullptr ? bias[i] : 0);
}

__global__ void negate(int n, const float* x, float* w, float* y) { y[threadIdx.x] = -x[threadIdx.x] * w[0]; }
__global__ void negate(int n, const int* x, int* w, int* y) { y[threadIdx.x] = -x[threadIdx.x] * w[0]; }

template <bool kIgnoresPitch>
__global__ void scale_rows(Pair in, img::View<float> out) {
  const int row = blockIdx.x;
  const int pitch = kIgnoresPitch ? in.from.width : in.from.pitch;
  out.data[row * out.pitch + threadIdx.x] = in.gain * in.from.data[row * pitch + threadIdx.x];
}

void scale_image(const Pair* in, img::View<float>& out, int rows, void* stream) {
  scale_rows<false><<<rows, out.width, 0, static_cast<cudaStream_t>(stream)>>>(*in, out);
}

__global__ void affine_kernel(const float* x, float* y, float2 by) {
  y[threadIdx.x] = by.x * x[threadIdx.x] + by.y;
}

cudaError_t affine(const float* x, float* y, size_t n, float2 by = make_float2(2.5f, 0),
                   cudaStream_t stream = 0) {
  affine_kernel<<<1, n, 0, stream>>>(x, y, by);
  return cudaGetLastError();
}
cudaError_t affine(const int* x, int* y, size_t n) { return cudaErrorInvalidValue; }

__global__ void smooth_kernel(float* state, const float* x, float* y, float rate) {
  y[threadIdx.x] = state[threadIdx.x] += rate * (x[threadIdx.x] - state[threadIdx.x]);
}

template <bool kClears>
class Smoother {
 public:
  Smoother(int n, float rate) : n_(n), rate_(rate) {
    cudaMalloc(&state_, n * sizeof(float));
    if (kClears) cudaMemset(state_, 0, n * sizeof(float));
  }
  ~Smoother() { cudaFree(state_); }
  void step(const float* x, float* y, int unused = 0) { smooth_kernel<<<1, n_>>>(state_, x, y, rate_); }

 private:
  int n_;
  float rate_;
  float* state_ = nullptr;
};
