// 2-D convolution with a square filter of 2 * radius + 1 taps a side. The image is zero outside.
// Each block stages its pixels, and a halo of `radius` around them, in dynamic shared memory.
__global__ void convolve(const float* image, const float* filter, float* result, int height,
                         int width, int radius) {
  extern __shared__ float tile[];
  const int tile_width = blockDim.x + 2 * radius;
  const int tile_height = blockDim.y + 2 * radius;
  const int left = blockIdx.x * blockDim.x;
  const int top = blockIdx.y * blockDim.y;

  for (int y = threadIdx.y; y < tile_height; y += blockDim.y) {
    for (int x = threadIdx.x; x < tile_width; x += blockDim.x) {
      const int row = top + y - radius;
      const int column = left + x - radius;
      const bool inside = row >= 0 && row < height && column >= 0 && column < width;
      tile[y * tile_width + x] = inside ? image[row * width + column] : 0.0f;
    }
  }
  __syncthreads();

  const int row = top + threadIdx.y;
  const int column = left + threadIdx.x;
  if (row >= height || column >= width) return;

  // Convolution mirrors the filter: its first tap meets the window's last pixel.
  const int side = 2 * radius + 1;
  const int last = (threadIdx.y + 2 * radius) * tile_width + threadIdx.x + 2 * radius;
  float sum = 0;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) sum += filter[y * side + x] * tile[last - y * tile_width - x];
  }
  result[row * width + column] = sum;
}
