// A radar's cell-averaging threshold: `gain` times the mean power of the `window` cells on each
// side of a cell, leaving out its two neighbours. Cells beyond the ends count as 0.
__global__ void cfar_threshold(int cells, int window, float gain, const float2* echo,
                               float* threshold) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  float power = 0;
  for (int offset = -window - 1; offset <= window + 1; ++offset) {
    const int other = cell + offset;
    if (abs(offset) < 2 || other < 0 || other >= cells) continue;
    power += echo[other].x * echo[other].x + echo[other].y * echo[other].y;
  }
  threshold[cell] = gain * power / (2 * window);
}
