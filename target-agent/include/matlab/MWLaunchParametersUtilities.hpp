// Stands in for GPU Coder's header of this name: launch shapes for loops whose length is known only
// at run time. Older releases pass a limit for threads too, and look at the result; newer ones
// validate the shape themselves. Generated kernels stride over what the grid does not cover.
#pragma once

#include <cuda_runtime.h>

#define SIL_ANYWHERE static inline __host__ __device__

SIL_ANYWHERE bool mwValidateLaunchParameters(const dim3& grid, const dim3& block) {
  return grid.x > 0 && grid.y > 0 && grid.z > 0 && block.x > 0 && block.y > 0 && block.z > 0;
}

// A loop without iterations gets a grid that is not valid.
SIL_ANYWHERE bool mwGetLaunchParameters1D(double iterations, dim3* grid, dim3* block,
                                          unsigned long long most_threads,
                                          unsigned long long /*most_blocks*/) {
  constexpr unsigned long long kWarp = 32;
  constexpr unsigned long long kWidestGrid = 2147483647;
  const unsigned long long count =
      iterations >= 1 ? static_cast<unsigned long long>(iterations) : 0;
  const unsigned long long widest = most_threads < 256 ? most_threads : 256;
  const unsigned long long whole_warps = count > 0 ? (count + kWarp - 1) / kWarp * kWarp : kWarp;
  const unsigned long long threads = whole_warps < widest ? whole_warps : widest;
  const unsigned long long blocks = (count + threads - 1) / threads;
  *block = dim3(static_cast<unsigned>(threads));
  *grid = dim3(static_cast<unsigned>(blocks < kWidestGrid ? blocks : kWidestGrid));
  return count > 0;
}

SIL_ANYWHERE bool mwGetLaunchParameters1D(double iterations, dim3* grid, dim3* block,
                                          unsigned long long most_blocks) {
  // Code that does not validate would be refused an empty grid. Its kernels check their bounds.
  return mwGetLaunchParameters1D(iterations >= 1 ? iterations : 1, grid, block, 1024, most_blocks);
}

template <class... Limits>
SIL_ANYWHERE bool mwGetLaunchParameters(double iterations, dim3* grid, dim3* block,
                                        Limits... limits) {
  return mwGetLaunchParameters1D(iterations, grid, block, limits...);
}

// For coder.gpu.kernel(blocks, threads): the shape that was asked for, if CUDA takes it.
template <class... Limits>
SIL_ANYWHERE bool mwApplyLaunchParameters(double iterations, const dim3& wanted_grid,
                                          const dim3& wanted_block, dim3* grid, dim3* block,
                                          Limits... /*limits*/) {
  if (!mwValidateLaunchParameters(wanted_grid, wanted_block) ||
      1ULL * wanted_block.x * wanted_block.y * wanted_block.z > 1024) {
    return mwGetLaunchParameters1D(iterations, grid, block, 1024, 0);
  }
  *grid = wanted_grid;
  *block = wanted_block;
  return iterations >= 1;
}

template <class... Limits>
SIL_ANYWHERE bool mwApplyLaunchParameters(double iterations, const dim3* wanted_grid,
                                          const dim3* wanted_block, dim3* grid, dim3* block,
                                          Limits... /*limits*/) {
  return mwApplyLaunchParameters(iterations, *wanted_grid, *wanted_block, grid, block);
}

#undef SIL_ANYWHERE
