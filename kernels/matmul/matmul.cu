// c[m][n] = a[m][k] * b[k][n]. Each block computes a tile of c, staging tiles of a and b in
// shared memory.
#ifndef TILE
#define TILE 16
#endif

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[TILE][TILE];
  __shared__ float b_tile[TILE][TILE];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * TILE + y;
  const int column = blockIdx.x * TILE + x;

  float sum = 0;
  // sil: no-mutate(< to <=): one more round adds only padding.
  for (int start = 0; start < k; start += TILE) {
    // Threads outside the matrix stay, to pad the tiles and to meet the barriers.
    // sil: no-mutate(0.0f to 1.0f): either tile's padding meets the other's zeros.
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
    // sil: no-mutate(0.0f to 1.0f): likewise.
    b_tile[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0.0f;
    __syncthreads();

    for (int i = 0; i < TILE; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();  // The next round overwrites the tiles.
  }
  if (row < m && column < n) c[row * n + column] = sum;
}
