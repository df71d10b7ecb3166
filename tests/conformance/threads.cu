// Probes what threads do together.
#include "groups.cuh"
#include "probes/atomics.cuh"
#include "probes/cooperative_groups.cuh"
#include "probes/warps.cuh"

bool conformance::run_all(FILE* file) {
  constexpr int kSome = 1024;
  constexpr int kPairsOfEdges = 4096;
  const Shape uneven = {dim3(2, 3, 2), dim3(5, 4, 3), false};
  const Shape cooperative = {dim3(2, 1, 2), dim3(5, 4, 3), true};
  using LongLong = long long;
  using UnsignedLong = unsigned long;
  bool ran = true;
  RUN(collectives, kPairsOfEdges, 32);
  RUN(typed_warp_functions<int>, kSome, 16);
  RUN(typed_warp_functions<unsigned>, kSome, 16);
  RUN(typed_warp_functions<long>, kSome, 16);
  RUN(typed_warp_functions<UnsignedLong>, kSome, 16);
  RUN(typed_warp_functions<LongLong>, kSome, 16);
  RUN(typed_warp_functions<Bits>, kSome, 16);
  RUN(typed_warp_functions<float>, kSome, 16);
  RUN(typed_warp_functions<double>, kSome, 16);
  RUN(scattered_masks, kSome, 16);
  RUN(barriers, kSome, 16);
  RUN(fences, kSome, 16);
  RUN(geometry, uneven, 16);

  RUN(integer_atomics<int>, kPairsOfEdges, 48);
  RUN(integer_atomics<unsigned>, kPairsOfEdges, 48);
  RUN(integer_atomics<Bits>, kPairsOfEdges, 48);
  RUN(ordering_and_bit_atomics<LongLong>, kPairsOfEdges, 32);
  RUN(counting_atomics, kPairsOfEdges, 32);
  RUN(signed_subtraction, kPairsOfEdges, 8);
  RUN(short_comparison, kPairsOfEdges, 8);
  RUN(real_atomics<float>, kSome, 8);
  RUN(real_atomics<double>, kSome, 8);
  RUN(float_exchange, kPairsOfEdges, 8);
  RUN(global_edge_sums<float>, kMany, 8);
  RUN(global_edge_sums<double>, kMany, 8);
  RUN(shared_edge_sums<float>, kMany, 8);
  RUN(shared_edge_sums<double>, kMany, 8);
  RUN(global_contention, kSome, 16);
  RUN(shared_contention, kSome, 16);

  RUN(grid_groups, cooperative, 16);
  RUN(block_groups, uneven, 32);
  RUN(tiles<4>, kSome, 32);
  RUN(tiles<32>, kSome, 32);
  RUN(labeled_partitions, kSome, 32);
  RUN(binary_partitions, kSome, 32);
  RUN(tiled_partitions, kSome, 32);
  RUN(partition_ranks, kSome, 8);
  return ran;
}
