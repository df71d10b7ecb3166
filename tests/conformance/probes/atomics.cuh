// What each atomic function computes, for every type and scope.
#pragma once

#include "../inputs.cuh"

namespace conformance {

// Applies the function to a cell that holds `a`, and records its result and the cell.
#define ATOMIC(function, ...)         \
  *cell = a;                          \
  EXACT(function(cell, __VA_ARGS__)); \
  r.put(#function ":cell", *cell)

#define EACH_SCOPE(function, ...)        \
  ATOMIC(function, __VA_ARGS__);         \
  ATOMIC(function##_block, __VA_ARGS__); \
  ATOMIC(function##_system, __VA_ARGS__)

#define INTEGER_OPERANDS(T)                 \
  T* cell = r.cell<T>();                    \
  const T a = integer_input(r.sample(), 0); \
  const T b = integer_input(r.sample(), 1)

template <class T>
__device__ void ordering_and_bit_atomics(Recorder& r) {
  INTEGER_OPERANDS(T);
  EACH_SCOPE(atomicMin, b);
  EACH_SCOPE(atomicMax, b);
  EACH_SCOPE(atomicAnd, b);
  EACH_SCOPE(atomicOr, b);
  EACH_SCOPE(atomicXor, b);
}

template <class T>
__device__ void integer_atomics(Recorder& r) {
  ordering_and_bit_atomics<T>(r);
  INTEGER_OPERANDS(T);
  EACH_SCOPE(atomicAdd, b);
  EACH_SCOPE(atomicExch, b);
  EACH_SCOPE(atomicCAS, b, 5);
}

__device__ inline void counting_atomics(Recorder& r) {
  INTEGER_OPERANDS(unsigned);
  EACH_SCOPE(atomicSub, b);
  EACH_SCOPE(atomicInc, b);
  EACH_SCOPE(atomicDec, b);
}

__device__ inline void signed_subtraction(Recorder& r) {
  INTEGER_OPERANDS(int);
  EACH_SCOPE(atomicSub, b);
}

__device__ inline void short_comparison(Recorder& r) {
  INTEGER_OPERANDS(unsigned short);
  // A GPU may swap the whole word, so the cell's neighbour needs a value too.
  *r.cell<Bits>() = 0;
  ATOMIC(atomicCAS, b, static_cast<unsigned short>(5));
}

template <class T>
__device__ void real_atomics(Recorder& r) {
  T* cell = r.cell<T>();
  const T a = moderate_input(r.sample(), 0);
  const T b = moderate_input(r.sample(), 1) / T{3};
  EACH_SCOPE(atomicAdd, b);
}

__device__ inline void float_exchange(Recorder& r) {
  float* cell = r.cell<float>();
  const float a = real_input(0.f, r.sample(), 0);
  const float b = real_input(0.f, r.sample(), 1);
  EACH_SCOPE(atomicExch, b);
}

// With subnormals, which a GPU's sums of floats flush in global memory but not in shared memory.
template <class T>
__device__ void global_edge_sums(Recorder& r) {
  T* cell = r.cell<T>();
  const T a = real_input(T{}, r.sample(), 0);
  const T b = real_input(T{}, r.sample(), 1);
  EACH_SCOPE(atomicAdd, b);
}

template <class T>
__device__ void shared_edge_sums(Recorder& r) {
  __shared__ T cells[kBlock];
  T* cell = &cells[threadIdx.x];
  const T a = real_input(T{}, r.sample(), 0);
  const T b = real_input(T{}, r.sample(), 1);
  EACH_SCOPE(atomicAdd, b);
}

// All threads of a block apply the function to one cell. The order does not change what it ends as.
#define CONTENDED(first, ...)          \
  if (threadIdx.x == 0) *cell = first; \
  __syncthreads();                     \
  __VA_ARGS__;                         \
  __syncthreads();                     \
  r.put(#__VA_ARGS__, *cell);          \
  __syncthreads()

__device__ inline void contend(Recorder& r, unsigned* cell) {
  const unsigned a = random_bits(r.sample(), 0);
  CONTENDED(7, atomicAdd(cell, a));
  CONTENDED(7, atomicSub(cell, a));
  CONTENDED(~0u, atomicMin(cell, a));
  CONTENDED(0, atomicMax(cell, a));
  CONTENDED(~0u, atomicAnd(cell, ~(1u << a % 32)));
  CONTENDED(0, atomicOr(cell, 1u << a % 32));
  CONTENDED(0, atomicXor(cell, a));
  CONTENDED(0, atomicInc(cell, blockIdx.x));
  CONTENDED(0, atomicDec(cell, blockIdx.x));
  CONTENDED(0, r.put("winners", __syncthreads_count(atomicCAS(cell, 0, 9) == 0)));
  CONTENDED(0, r.put("first", __syncthreads_count(atomicExch(cell, 9) == 0)));
}

__device__ inline void global_contention(Recorder& r) {
  contend(r, reinterpret_cast<unsigned*>(r.cell<Bits>() - threadIdx.x));
}

__device__ inline void shared_contention(Recorder& r) {
  __shared__ unsigned cell;
  contend(r, &cell);
}

}  // namespace conformance
