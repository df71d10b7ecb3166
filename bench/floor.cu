// The least that a run of saxpy can cost: copy in from pinned memory, launch, copy out and wait.
// usage: floor ELEMENTS RUNS. Prints the seconds of one run.
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "saxpy.cu"

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const int n = std::atoi(arguments[1]);
  const int runs = std::atoi(arguments[2]);
  const size_t bytes = n * sizeof(float);
  float* host = nullptr;
  float* device = nullptr;
  cudaMallocHost(&host, 2 * bytes);
  cudaMalloc(&device, 2 * bytes);
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) {
    cudaMemcpyAsync(device, host, 2 * bytes, cudaMemcpyHostToDevice);
    saxpy<<<(n + 255) / 256, 256>>>(n, 2.5F, device, device + n);
    cudaMemcpyAsync(host + n, device + n, bytes, cudaMemcpyDeviceToHost);
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("%g\n", taken.count() / runs);
}
