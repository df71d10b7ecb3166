// sum, prod, min and max. A kernel gives the terms as `term(before, along, after, value)`. The
// order of joining depends on the sizes alone, so results repeat exactly.
#pragma once

#include "ml_kernel.cuh"

namespace ml {

template <class T>
struct PlainOperation {
  using Value = T;
  using State = T;
  __device__ static State of(T value, Index /*place*/) { return value; }
  __device__ static void store(State state, T* value, double* /*places*/, Index at) {
    value[at] = state;
  }
};

template <class T>
struct Sum : PlainOperation<T> {
  __device__ static T none() { return T(0); }
  __device__ static T join(T one, T other) { return one + other; }
};

template <class T>
struct Product : PlainOperation<T> {
  __device__ static T none() { return T(1); }
  __device__ static T join(T one, T other) { return one * other; }
};

// What any number beats, or ties with.
template <bool kIsMax, class T>
__device__ inline T weakest(T /*example*/) {
  return T(kIsMax ? Index(IntegerLimits<T>::kLowest) : Index(IntegerLimits<T>::kHighest));
}
template <bool kIsMax>
__device__ inline float weakest(float /*example*/) {
  return NAN;
}
template <bool kIsMax>
__device__ inline double weakest(double /*example*/) {
  return NAN;
}

template <class T, bool kIsMax>
struct Extreme : PlainOperation<T> {
  __device__ static bool beats(T one, T other) {
    return (kIsMax ? one > other : one < other) || (is_nan(other) && !is_nan(one));
  }
  __device__ static T none() { return weakest<kIsMax>(T()); }
  __device__ static T join(T one, T other) { return beats(other, one) ? other : one; }
};

// Of a tie, the first place.
template <class T, bool kIsMax>
struct PlaceOfExtreme {
  using Value = T;
  struct State {
    T value;
    unsigned place;
  };
  __device__ static State none() { return {weakest<kIsMax>(T()), ~0U}; }
  __device__ static State of(T value, Index place) { return {value, unsigned(place)}; }
  __device__ static State join(State one, State other) {
    using Order = Extreme<T, kIsMax>;
    const bool is_tie = !Order::beats(one.value, other.value);
    return Order::beats(other.value, one.value) || (is_tie && other.place < one.place) ? other
                                                                                       : one;
  }
  __device__ static void store(State state, T* value, double* places, Index at) {
    value[at] = state.value;
    places[at] = state.place + 1.0;
  }
};

template <class T>
using Min = Extreme<T, false>;
template <class T>
using Max = Extreme<T, true>;
template <class T>
using PlaceOfMin = PlaceOfExtreme<T, false>;
template <class T>
using PlaceOfMax = PlaceOfExtreme<T, true>;

template <class Operation>
struct Reduction {
  Index before;
  Index length;
  Index after;
  typename Operation::Value* values;
  double* places;
  // The threads of a block that share a line.
  unsigned lanes;
  // With several blocks along y, each leaves its part of each line here.
  typename Operation::State* parts;
};

template <class Operation, class StateAt>
__device__ inline void join_lines(const Reduction<Operation>& job, const StateAt& state_at) {
  using State = typename Operation::State;
  __shared__ State joined[kThreadsPerBlock];
  const unsigned lanes = job.lanes < blockDim.x ? job.lanes : blockDim.x;
  const unsigned slots = blockDim.x / lanes;
  // Neighbouring threads read neighbouring elements, whichever way the lines run.
  const bool is_along = job.before == 1;
  const unsigned lane = is_along ? threadIdx.x % lanes : threadIdx.x / slots;
  const unsigned slot = is_along ? threadIdx.x / lanes : threadIdx.x % slots;
  const Index lines = job.before * job.after;
  const Index stride = Index(lanes) * gridDim.y;
  for (Index first = Index(blockIdx.x) * slots; first < lines; first += Index(gridDim.x) * slots) {
    const Index line = first + slot;
    State state = Operation::none();
    if (line < lines) {
      const Index before = remainder(line, job.before);
      const Index after = quotient(line, job.before);
      Index along = Index(blockIdx.y) * lanes + lane;
      for (; ML_ON_GPU && along + (kTile - 1) * stride < job.length; along += kTile * stride) {
        State terms[kTile];
        ML_UNROLL
        for (int k = 0; k < kTile; ++k) terms[k] = state_at(before, along + k * stride, after);
        ML_UNROLL
        for (int k = 0; k < kTile; ++k) state = Operation::join(state, terms[k]);
      }
      for (; along < job.length; along += stride)
        state = Operation::join(state, state_at(before, along, after));
    }
    for (unsigned half = lanes / 2; half > 0; half /= 2) {
      if (lane >= half && lane < 2 * half) joined[threadIdx.x] = state;
      __syncthreads();
      if (lane < half)
        state = Operation::join(state, joined[threadIdx.x + half * (is_along ? 1 : slots)]);
    }
    if (lanes > 1) __syncthreads();
    if (lane != 0 || line >= lines) continue;
    if (gridDim.y > 1) {
      job.parts[line * gridDim.y + blockIdx.y] = state;
    } else {
      Operation::store(state, job.values, job.places, line);
    }
  }
}

template <class Operation, class Term>
__device__ inline typename Operation::State state_of(const Term& term, Index before, Index along,
                                                     Index after) {
  typename Operation::Value value{};
  term(before, along, after, value);
  return Operation::of(value, along);
}

// The body of a kernel that launch_reduction starts.
template <class Operation, class Term>
__device__ inline void reduce(const Reduction<Operation>& job, const Term& term) {
  join_lines(job, [&](Index before, Index along, Index after) {
    return state_of<Operation>(term, before, along, after);
  });
}

template <class Operation>
__global__ void join_parts(Reduction<Operation> job) {
  join_lines(job, [&](Index /*before*/, Index along, Index after) {
    return job.parts[after * job.length + along];
  });
}

// Also sets the job's lanes.
template <class Operation>
Grid grid_for(Reduction<Operation>& job, bool may_split) {
  // Enough to fill a large GPU, and so few that each thread has several terms.
  constexpr double kBlocksWanted = 2048;
  constexpr double kTermsPerThread = 16;
  const double lines = double(job.before * job.after);
  const double length = double(job.length);
  const unsigned across = job.before == 1 ? 1 : power_of_two_for(double(job.before), 32);
  job.lanes = power_of_two_for(length / (lines < kBlocksWanted ? kTile : kTermsPerThread),
                               kThreadsPerBlock / across);
  const unsigned slots = power_of_two_for(lines, kThreadsPerBlock / job.lanes);
  Grid grid(1);
  grid.threads = dim3(job.lanes * slots);
  grid.blocks = dim3(unsigned(ml::min(ml::ceil(lines / slots), 1e6)));
  const double parts =
      ml::min(kBlocksWanted / grid.blocks.x, length / (job.lanes * kTermsPerThread));
#ifdef __CUDACC__
  if (may_split && parts >= 2) grid.blocks.y = unsigned(parts);
#else
  static_cast<void>(may_split && parts >= 2);
#endif
  return grid;
}

template <class Operation, class... Parameters, class... Arguments>
void launch_reduction(Call& call, void (*kernel)(Reduction<Operation>, Parameters...), Index before,
                      Index length, Index after, typename Operation::Value* values, double* places,
                      Arguments... arguments) {
  if (before * after == 0) return;
  Reduction<Operation> job{before, length, after, values, places, 1, nullptr};
  const Grid grid = grid_for(job, true);
  if (grid.blocks.y == 1) return launch(kernel, grid, job, arguments...);
  const Array<typename Operation::State> parts(call.session, before * after * grid.blocks.y);
  job.parts = parts.data();
  launch(kernel, grid, job, arguments...);
  job = {1, grid.blocks.y, before * after, values, places, 1, parts.data()};
  const Grid last = grid_for(job, false);
  launch(join_parts<Operation>, last, job);
}

// Within one thread.
template <class Operation, class Term>
__device__ inline void reduce_here(Index before, Index length, Index after,
                                   typename Operation::Value* values, double* places,
                                   const Term& term) {
  for (Index later = 0; later < after; ++later) {
    for (Index earlier = 0; earlier < before; ++earlier) {
      typename Operation::State state = Operation::none();
      for (Index along = 0; along < length; ++along)
        state = Operation::join(state, state_of<Operation>(term, earlier, along, later));
      Operation::store(state, values, places, earlier + later * before);
    }
  }
}

}  // namespace ml
