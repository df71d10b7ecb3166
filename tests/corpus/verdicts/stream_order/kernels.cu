// Doubles a signal on the caller's stream, with some of the work on other streams.
#include <cuda_runtime.h>

#include <vector>

__global__ void times(int n, float gain, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = gain * x[i];
}

static void launch(int n, float gain, const float* x, float* y, cudaStream_t stream) {
  times<<<(n + 255) / 256, 256, 0, stream>>>(n, gain, x, y);
}

static void order(cudaStream_t first, cudaStream_t then) {
  cudaEvent_t event;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(then, event, 0);
  cudaEventDestroy(event);
}

template <bool kForks, bool kJoins>
void on_a_side_stream(int n, const float* x, float* y, cudaStream_t stream) {
  static cudaStream_t side;
  if (!side) cudaStreamCreate(&side);
  if (kForks) order(stream, side);
  launch(n, 2, x, y, side);
  if (kJoins) order(side, stream);
}

template <bool kWaitsBefore, bool kWaitsAfter>
void on_the_default_stream(int n, const float* x, float* y, cudaStream_t stream) {
  if (kWaitsBefore) cudaStreamSynchronize(stream);
  launch(n, 2, x, y, 0);
  if (kWaitsAfter) cudaDeviceSynchronize();
}

void waits_too_late(int n, const float* x, float* y, cudaStream_t stream) {
  launch(n, 2, x, y, 0);  // FAULT: the inputs may not be made yet
  cudaStreamSynchronize(stream);
  cudaDeviceSynchronize();
}

template <bool kWaits>
void through_the_host(int n, const float* x, float* y, cudaStream_t stream) {
  std::vector<float> values(n);
  if (kWaits) cudaStreamSynchronize(stream);
  cudaMemcpy(values.data(), x, n * sizeof(float), cudaMemcpyDeviceToHost);
  for (float& value : values) value *= 2;
  cudaMemcpyAsync(y, values.data(), n * sizeof(float), cudaMemcpyHostToDevice, stream);
  cudaStreamSynchronize(stream);
}

void polls(int n, const float* x, float* y, cudaStream_t stream) {
  launch(n, 2, x, y, stream);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) continue;
}

void with_a_buffer(int n, const float* x, float* y, cudaStream_t stream) {
  float* half_way;
  cudaMalloc(&half_way, n * sizeof(float));
  launch(n, 4, x, half_way, stream);
  launch(n, 0.5f, half_way, y, stream);
  cudaFree(half_way);
}

__device__ float stored_gain;
__global__ void store(float gain) { stored_gain = gain; }
__global__ void by_stored_gain(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = stored_gain * x[i];
}

void set_gain() { store<<<1, 1>>>(2); }
void clear_gain() { store<<<1, 1>>>(0); }
void after_init(int n, const float* x, float* y, cudaStream_t stream) {
  by_stored_gain<<<(n + 255) / 256, 256, 0, stream>>>(n, x, y);
}
