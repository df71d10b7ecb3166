// Doubles a signal, and keeps or leaks something on the way.
#include <cuda_runtime.h>

#include <cstdlib>
#include <map>
#include <string>
#include <vector>

__global__ void times(int n, float gain, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = gain * x[i];
}

static void launch(int n, float gain, const float* x, float* y, cudaStream_t stream) {
  times<<<(n + 255) / 256, 256, 0, stream>>>(n, gain, x, y);
}

static void through(float* buffer, int n, const float* x, float* y) {
  launch(n, 4, x, buffer, 0);
  launch(n, 0.5f, buffer, y, 0);
}

static float* new_buffer(size_t n) {
  float* buffer;
  cudaMalloc(&buffer, n * sizeof(float));
  return buffer;
}

enum Thing { nothing, pinned, managed, pooled, pitched, stream, event, from_malloc, from_new };

template <Thing kLeaked>
void one_of_each(int n, const float* x, float* y) {
  void *on_host, *shared, *ordered, *rows;
  size_t pitch;
  cudaStream_t queue;
  cudaEvent_t done;
  cudaMallocHost(&on_host, 64);
  cudaMallocManaged(&shared, 64);
  cudaMallocPitch(&rows, &pitch, 10, 3);
  cudaStreamCreate(&queue);
  cudaEventCreate(&done);
  cudaMallocAsync(&ordered, 64, queue);
  void* volatile block = malloc(100);
  float* volatile values = new float[n];
  std::string name(100, 'x');
  name += std::to_string(n);
  launch(n, 2, x, y, queue);
  if (kLeaked != pooled) cudaFreeAsync(ordered, queue);
  if (kLeaked != pinned) cudaFreeHost(on_host);
  if (kLeaked != managed) cudaFree(shared);
  if (kLeaked != pitched) cudaFree(rows);
  if (kLeaked != stream) cudaStreamDestroy(queue);
  if (kLeaked != event) cudaEventDestroy(done);
  if (kLeaked != from_malloc) free(realloc(block, 200));
  if (kLeaked != from_new) delete[] values;
}

template <bool kFrees>
void sized_to_fit(int n, const float* x, float* y) {
  static float* buffer;
  static int size;
  if (n != size) {
    if (kFrees) cudaFree(buffer);
    buffer = new_buffer(size = n);
  }
  through(buffer, n, x, y);
}

void high_water(int n, const float* x, float* y) {
  static float* buffer;
  static int capacity;
  if (n > capacity) {
    cudaFree(buffer);
    buffer = new_buffer(capacity = n);
  }
  through(buffer, n, x, y);
}

void cached_by_size(int n, const float* x, float* y) {
  static std::map<int, float*> buffers;
  if (!buffers[n]) buffers[n] = new_buffer(n);
  through(buffers[n], n, x, y);
}

template <int kSlots>
void ring(int n, const float* x, float* y) {
  static float* slots[kSlots];
  static int calls;
  float*& slot = slots[calls++ % kSlots];
  cudaFree(slot);
  through(slot = new_buffer(n), n, x, y);
}

void freed_in_batches(int n, const float* x, float* y) {
  static std::vector<float*> used;
  if (used.size() == 50) {
    for (float* buffer : used) cudaFree(buffer);
    used.clear();
  }
  used.push_back(new_buffer(n));
  through(used.back(), n, x, y);
}

void now_and_then(int n, const float* x, float* y) {
  static int calls;
  float* buffer = new_buffer(n);
  through(buffer, n, x, y);
  if (++calls % 10 != 0) cudaFree(buffer);  // FAULT
}

void when_large(int n, const float* x, float* y) {
  float* buffer = new_buffer(n);
  through(buffer, n, x, y);
  if (n > 3000) return;  // FAULT
  cudaFree(buffer);
}

void ever_larger(int n, const float* x, float* y) {
  static float* log;
  static size_t length;
  cudaFree(log);
  through(log = new_buffer(length += n), n, x, y);  // FAULT
}

static float* workspace;
void make_workspace() { workspace = new_buffer(5000); }
void forget_workspace() { workspace = nullptr; }
void reset() { cudaDeviceReset(); }

void with_workspace(int n, const float* x, float* y) {
  if (!workspace) make_workspace();
  through(workspace, n, x, y);
}

void leaks(int n, const float* x, float* y) { through(new_buffer(n), n, x, y); }
