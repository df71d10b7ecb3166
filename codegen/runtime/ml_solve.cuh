// A \ B for a square A, by cuSOLVER's LU factorisation with partial pivoting.
#pragma once

#include <cusolverDn.h>

#include "ml_call.cuh"

namespace ml {

struct Solver {
  Solver() { check_library(cusolverDnCreate(&handle), "cuSOLVER"); }
  Solver(const Solver&) = delete;
  ~Solver() { cusolverDnDestroy(handle); }

  cusolverDnHandle_t handle = nullptr;
};

template <class T, class Measure, class Factorise, class Substitute>
bool solve_by(Measure measure, Factorise factorise, Substitute substitute, Call& call, T* sides,
              T* matrix, int order, int columns) {
  if (order == 0 || columns == 0) return true;
  const cusolverDnHandle_t handle = call.session.kept<Solver>().handle;
  int room = 0;
  check_library(measure(handle, order, order, matrix, order, &room), "cuSOLVER");
  const Array<T> work(call.session, room);
  const Array<int> pivots(call.session, order);
  const Array<int> zero_pivot(call.session, 1);
  check_library(
      factorise(handle, order, order, matrix, order, work.data(), pivots.data(), zero_pivot.data()),
      "cuSOLVER");
  if (call.read(zero_pivot.data()) != 0) return false;
  check_library(substitute(handle, CUBLAS_OP_N, order, columns, matrix, order, pivots.data(), sides,
                           order, zero_pivot.data()),
                "cuSOLVER");
  return true;
}

// `sides` becomes the solution, and `matrix` is overwritten. False if that is exactly singular.
#define ML_SOLVE(T, Theirs, letter)                                                    \
  inline bool solve(Call& call, T* sides, T* matrix, Index order, Index columns) {     \
    return solve_by(cusolverDn##letter##getrf_bufferSize, cusolverDn##letter##getrf,   \
                    cusolverDn##letter##getrs, call, reinterpret_cast<Theirs*>(sides), \
                    reinterpret_cast<Theirs*>(matrix), int(order), int(columns));      \
  }
ML_SOLVE(float, float, S)
ML_SOLVE(double, double, D)
ML_SOLVE(Complex<float>, cuComplex, C)
ML_SOLVE(Complex<double>, cuDoubleComplex, Z)
#undef ML_SOLVE

}  // namespace ml
