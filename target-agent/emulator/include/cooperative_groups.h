// Cooperative groups: grids, blocks, tiles of up to a warp, and coalesced groups.
#pragma once

// Code may test for the toolkit's include guard.
#define _COOPERATIVE_GROUPS_H_  // NOLINT(bugprone-reserved-identifier)

#include "cuda_runtime.h"
#include "device_launch_parameters.h"
#include "silpil_cpu/block.h"
#include "silpil_cpu/warp.h"

namespace cooperative_groups {

// A whole block, or some lanes of a warp.
class thread_group {
 public:
  unsigned size() const { return size_; }
  unsigned num_threads() const { return size_; }
  unsigned thread_rank() const { return rank_; }
  void sync(SILPIL_SITE) const { lanes_ == 0 ? __syncthreads(site) : __syncwarp(lanes_, site); }

  // Not in CUDA. 0 for a block.
  unsigned silpil_lanes() const { return lanes_; }

 protected:
  thread_group(unsigned size, unsigned rank) : size_(size), rank_(rank) {}
  explicit thread_group(unsigned lanes)
      : lanes_(lanes),
        size_(__builtin_popcount(lanes)),
        rank_(__builtin_popcount(lanes & ((1U << silpil_cpu::lane_index()) - 1))) {}

 private:
  unsigned lanes_ = 0;
  unsigned size_;
  unsigned rank_;
};

class thread_block : public thread_group {
 public:
  thread_block() : thread_group(size(), thread_rank()) {}
  static void sync(SILPIL_SITE) { __syncthreads(site); }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};

class grid_group {
 public:
  static bool is_valid() { return silpil_cpu::launch_is_cooperative(); }
  static void sync(SILPIL_SITE) { silpil_cpu::grid_barrier(site); }
  static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return blockIdx.x + gridDim.x * (blockIdx.y + 1ULL * gridDim.y * blockIdx.z);
  }
  static unsigned long long size() { return num_blocks() * thread_block::size(); }
  static unsigned long long num_threads() { return size(); }
  static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static dim3 block_index() { return blockIdx; }
  static dim3 group_dim() { return gridDim; }
  static dim3 dim_blocks() { return gridDim; }
};

// Some lanes of a warp, ranked in their order.
class coalesced_group : public thread_group {
 public:
  explicit coalesced_group(unsigned lanes, unsigned meta_rank = 0, unsigned meta_size = 1)
      : thread_group(lanes), meta_rank_(meta_rank), meta_size_(meta_size) {}

  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }

  template <class T>
  T shfl(T value, unsigned rank, SILPIL_SITE) const {
    const unsigned source = lane_of(rank % size());
    auto* bytes = static_cast<unsigned char*>(static_cast<void*>(__builtin_addressof(value)));
    for (size_t at = 0; at < sizeof(T); at += 8) {
      const size_t length = sizeof(T) - at < 8 ? sizeof(T) - at : 8;
      unsigned long long part = 0;
      __builtin_memcpy(&part, bytes + at, length);
      part = silpil_cpu::shuffle(silpil_lanes(), part, source, site);
      __builtin_memcpy(bytes + at, &part, length);
    }
    return value;
  }
  template <class T>
  T shfl_up(T value, unsigned delta, SILPIL_SITE) const {
    return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0), site);
  }
  template <class T>
  T shfl_down(T value, unsigned delta, SILPIL_SITE) const {
    return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0), site);
  }

  int any(int vote, SILPIL_SITE) const { return __any_sync(silpil_lanes(), vote, site); }
  int all(int vote, SILPIL_SITE) const { return __all_sync(silpil_lanes(), vote, site); }
  unsigned ballot(int vote, SILPIL_SITE) const {
    return ranks_of(__ballot_sync(silpil_lanes(), vote, site));
  }
  template <class T>
  unsigned match_any(T value, SILPIL_SITE) const {
    return ranks_of(__match_any_sync(silpil_lanes(), value, site));
  }
  template <class T>
  unsigned match_all(T value, int& all_equal, SILPIL_SITE) const {
    return ranks_of(__match_all_sync(silpil_lanes(), value, &all_equal, site));
  }

 private:
  unsigned lane_of(unsigned rank) const {
    unsigned lanes = silpil_lanes();
    for (; rank != 0; --rank) lanes &= lanes - 1;
    return __builtin_ctz(lanes);
  }
  unsigned ranks_of(unsigned chosen) const {
    unsigned ranks = 0;
    for (unsigned lanes = silpil_lanes(), rank = 0; lanes != 0; lanes &= lanes - 1, ++rank) {
      if ((chosen & lanes & -lanes) != 0) ranks |= 1U << rank;
    }
    return ranks;
  }

  unsigned meta_rank_;
  unsigned meta_size_;
};

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public coalesced_group {
  static_assert(Size != 0 && (Size & (Size - 1)) == 0, "a tile's size is a power of two");

 public:
  explicit thread_block_tile(const coalesced_group& lanes) : coalesced_group(lanes) {}
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }

  template <class T>
  T shfl_xor(T value, unsigned flipped, SILPIL_SITE) const {
    return shfl(value, thread_rank() ^ flipped, site);
  }
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size> {
 public:
  using thread_block_tile<Size>::thread_block_tile;
};

inline thread_block this_thread_block() { return {}; }
inline grid_group this_grid() { return {}; }
inline coalesced_group coalesced_threads(SILPIL_SITE) {
  return coalesced_group(__activemask(site));
}
inline thread_block_tile<1> this_thread() {
  return thread_block_tile<1>(coalesced_group(1U << silpil_cpu::lane_index()));
}

inline coalesced_group tiled_partition(const thread_group& parent, unsigned size, SILPIL_SITE) {
  if (size > 32) silpil_cpu::unsupported("tiles of more than 32 threads", site);
  const unsigned tile = parent.thread_rank() / size;
  unsigned lanes = 0;
  if (parent.silpil_lanes() == 0) {
    lanes = (0xffffffffU >> (32 - size)) << (tile * size % 32);
  } else {
    for (unsigned rest = parent.silpil_lanes(), rank = 0; rest != 0; rest &= rest - 1, ++rank) {
      if (rank / size == tile) lanes |= rest & -rest;
    }
  }
  return coalesced_group(lanes, tile, (parent.size() + size - 1) / size);
}
template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent, SILPIL_SITE) {
  return thread_block_tile<Size, Parent>(tiled_partition(parent, Size, site));
}

template <class Label>
coalesced_group labeled_partition(const coalesced_group& parent, Label label, SILPIL_SITE) {
  return coalesced_group(__match_any_sync(parent.silpil_lanes(), (unsigned long long)label, site));
}
inline coalesced_group binary_partition(const coalesced_group& parent, bool side, SILPIL_SITE) {
  return labeled_partition(parent, side, site);
}

template <class Group>
void sync(const Group& group, SILPIL_SITE) {
  group.sync(site);
}
template <class Group>
auto thread_rank(const Group& group) {
  return group.thread_rank();
}
template <class Group>
auto group_size(const Group& group) {
  return group.size();
}

#define SILPIL_GROUP_OPERATOR(name, result)         \
  template <class T>                                \
  struct name {                                     \
    T operator()(T a, T b) const { return result; } \
  };
SILPIL_GROUP_OPERATOR(plus, a + b)
SILPIL_GROUP_OPERATOR(less, b < a ? b : a)
SILPIL_GROUP_OPERATOR(greater, a < b ? b : a)
SILPIL_GROUP_OPERATOR(bit_and, (a & b))
SILPIL_GROUP_OPERATOR(bit_or, a | b)
SILPIL_GROUP_OPERATOR(bit_xor, a ^ b)
#undef SILPIL_GROUP_OPERATOR

}  // namespace cooperative_groups
