template <class T>
void convolve(const T* image, const T* filter, T* result, int height, int width, int radius) {
  const int side = 2 * radius + 1;
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      T sum = 0;
      for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
          const int y = row - dy;
          const int x = column - dx;
          if (y < 0 || y >= height || x < 0 || x >= width) continue;
          sum += filter[(dy + radius) * side + dx + radius] * image[y * width + x];
        }
      }
      result[row * width + column] = sum;
    }
  }
}
