// Cooperative groups: grids, blocks, tiles and the partitions of tiles.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "../inputs.cuh"

namespace conformance {

namespace cg = cooperative_groups;

__device__ inline unsigned packed(dim3 index) { return index.x | index.y << 8 | index.z << 16; }

// What the first thread of the group left in its cell. The group's threads are consecutive.
template <class Sync>
__device__ Bits from_first(const Recorder& r, int rank, Sync sync) {
  *r.cell<Bits>() = random_bits(r.sample(), 0);
  sync();
  const Bits seen = r.cell<Bits>()[-rank];
  sync();
  return seen;
}

#define EACH_GROUP_HAS(group)                                       \
  EXACT(group.size());                                              \
  EXACT(group.thread_rank());                                       \
  EXACT(cg::thread_rank(group));                                    \
  EXACT(from_first(r, group.thread_rank(), [&] { group.sync(); })); \
  EXACT(from_first(r, group.thread_rank(), [&] { cg::sync(group); }))

// Needs a cooperative launch.
__device__ inline void grid_groups(Recorder& r) {
  const cg::grid_group grid = cg::this_grid();
  EACH_GROUP_HAS(grid);
  EXACT(grid.is_valid());
  EXACT(grid.num_threads());
  EXACT(grid.num_blocks());
  EXACT(grid.block_rank());
  EXACT(packed(grid.block_index()));
  EXACT(packed(grid.group_dim()));
  EXACT(packed(grid.dim_blocks()));
}

__device__ inline void block_groups(Recorder& r) {
  const cg::thread_block block = cg::this_thread_block();
  EACH_GROUP_HAS(block);
  EXACT(block.num_threads());
  EXACT(cg::group_size(block));
  EXACT(packed(block.group_index()));
  EXACT(packed(block.thread_index()));
  EXACT(packed(block.group_dim()));
  EXACT(packed(block.dim_threads()));
  EXACT(cg::this_grid().is_valid());
  EXACT(cg::this_thread().size());
  EXACT(cg::this_thread().thread_rank());

  const cg::thread_group any_group = block;
  EACH_GROUP_HAS(any_group);
  const cg::thread_group four = cg::tiled_partition(block, 4);
  EACH_GROUP_HAS(four);
  // Which threads are coalesced is the scheduler's choice.
  const cg::coalesced_group active = cg::coalesced_threads();
  EXACT(active.thread_rank() < active.size());
  EXACT(active.meta_group_rank());
  EXACT(active.meta_group_size());
}

// What tiles and coalesced groups share.
template <class Lanes>
__device__ __attribute__((noinline)) void lane_functions(Recorder& r, const Lanes& group) {
  struct Wide {
    Bits parts[3];
  };
  const Bits bits = random_bits(r.sample(), 0);
  const unsigned a = bits;
  const int small = static_cast<int>(a % 2001) - 1000;
  const int warp = r.sample() / 32;
  const unsigned delta = warp % group.size();
  const int vote = warp % 3 == 0 ? a % 2 : warp % 3 - 1;
  const Wide wide = {{1, 2, bits}};
  int all_equal = 0;

  EXACT(group.size());
  EXACT(group.thread_rank());
  EXACT(group.shfl(bits, a % group.size()));
  EXACT(group.shfl(wide, delta).parts[2]);
  EXACT(group.shfl_up(a, delta));
  EXACT(group.shfl_down(a, delta));
  EXACT(group.any(vote));
  EXACT(group.all(vote));
  EXACT(group.ballot(vote));
  EXACT(group.match_any(a % 3));
  EXACT(group.match_all(vote, all_equal));
  EXACT(all_equal);
  EXACT(cg::reduce(group, small, cg::plus<int>()));
  EXACT(cg::reduce(group, small, cg::less<int>()));
  EXACT(cg::reduce(group, bits, cg::greater<Bits>()));
  EXACT(cg::reduce(group, a | 0xFF00FF, cg::bit_and<unsigned>()));
  EXACT(cg::reduce(group, 1u << a % 32, cg::bit_or<unsigned>()));
  EXACT(cg::reduce(group, a, cg::bit_xor<unsigned>()));
  EXACT(cg::reduce(group, small * 0.5f, cg::plus<float>()));
  EXACT(cg::inclusive_scan(group, small));
  EXACT(cg::inclusive_scan(group, small, cg::greater<int>()));
  EXACT(cg::exclusive_scan(group, small));
  EXACT(cg::exclusive_scan(group, a, cg::bit_xor<unsigned>()));
}

template <unsigned kSize>
__device__ void tiles(Recorder& r) {
  const cg::thread_block_tile<kSize> tile = cg::tiled_partition<kSize>(cg::this_thread_block());
  lane_functions(r, tile);
  EXACT(tile.num_threads());
  EXACT(tile.meta_group_rank());
  EXACT(tile.meta_group_size());
  EXACT(tile.shfl_xor(r.sample(), r.sample() / 32 % kSize));
  EXACT(from_first(r, tile.thread_rank(), [&] { tile.sync(); }));
  const auto pair = cg::tiled_partition<2>(tile);
  EXACT(pair.thread_rank());
  EXACT(pair.meta_group_rank());
  EXACT(pair.meta_group_size());
}

__device__ inline cg::coalesced_group labeled(const Recorder& r) {
  const int label = random_bits(r.sample(), 1) % 3;
  return cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), label);
}

__device__ inline cg::coalesced_group binary(const Recorder& r) {
  const bool side = random_bits(r.sample(), 1) % 3 == 0;
  return cg::binary_partition(cg::tiled_partition<16>(cg::this_thread_block()), side);
}

__device__ inline void labeled_partitions(Recorder& r) { lane_functions(r, labeled(r)); }
__device__ inline void binary_partitions(Recorder& r) { lane_functions(r, binary(r)); }
__device__ inline void tiled_partitions(Recorder& r) {
  lane_functions<cg::coalesced_group>(r, cg::tiled_partition(labeled(r), 4));
}

__device__ inline void partition_ranks(Recorder& r) {
  EXACT(labeled(r).meta_group_rank());
  EXACT(labeled(r).meta_group_size());
  EXACT(binary(r).meta_group_rank());
  EXACT(binary(r).meta_group_size());
  EXACT(cg::tiled_partition(labeled(r), 4).meta_group_rank());
  EXACT(cg::tiled_partition(labeled(r), 4).meta_group_size());
}

}  // namespace conformance
