// Matrix products: by cuBLAS on a GPU, else by a plain kernel.
#pragma once

#include "ml_kernel.cuh"

#if ML_ON_GPU
#include <cublas_v2.h>
#endif

namespace ml {

// How a factor is stored. The numbers are cuBLAS's.
enum Flip { kAsItIs, kTransposed, kConjugated };

ML_FUNCTION float conj(float x) { return x; }
ML_FUNCTION double conj(double x) { return x; }

template <class T>
struct Factor {
  const T* elements;
  Index flip;
  Index rows;
  Index columns;

  __device__ T at(Index row, Index column) const {
    if (flip == kAsItIs) return elements[row + column * rows];
    const T element = elements[column + row * columns];
    return flip == kConjugated ? ml::conj(element) : element;
  }
};

template <class T>
__device__ inline T product_at(const Factor<T>& left, const Factor<T>& right, Index row,
                               Index column) {
  T sum(0);
  for (Index k = 0; k < left.columns; ++k) sum = sum + left.at(row, k) * right.at(k, column);
  return sum;
}

template <class T>
__device__ inline void multiply_here(T* product, const T* left, Index left_flip, const T* right,
                                     Index right_flip, Index rows, Index inner, Index columns) {
  for (Index column = 0; column < columns; ++column) {
    for (Index row = 0; row < rows; ++row)
      product[row + column * rows] = product_at<T>(
          {left, left_flip, rows, inner}, {right, right_flip, inner, columns}, row, column);
  }
}

#if ML_ON_GPU

struct Blas {
  Blas() { check_library(cublasCreate(&handle), "cuBLAS"); }
  Blas(const Blas&) = delete;
  ~Blas() { cublasDestroy(handle); }

  cublasHandle_t handle = nullptr;
};

template <class Theirs, class T, class Gemm>
void multiply_by(Gemm gemm, Call& call, T* product, const Factor<T>& left, const Factor<T>& right) {
  const T one(1);
  const T zero(0);
  const auto in = [](const T* ours) { return reinterpret_cast<const Theirs*>(ours); };
  const auto lead = [](const Factor<T>& factor) {
    return int(factor.flip == kAsItIs ? factor.rows : factor.columns);
  };
  check_library(gemm(call.session.kept<Blas>().handle, cublasOperation_t(left.flip),
                     cublasOperation_t(right.flip), int(left.rows), int(right.columns),
                     int(left.columns), in(&one), in(left.elements), lead(left), in(right.elements),
                     lead(right), in(&zero), reinterpret_cast<Theirs*>(product), int(left.rows)),
                "cuBLAS");
}

#define ML_MULTIPLY(T, Theirs, gemm)                                                            \
  inline void multiply(Call& call, T* product, const Factor<T>& left, const Factor<T>& right) { \
    multiply_by<Theirs>(gemm, call, product, left, right);                                      \
  }
ML_MULTIPLY(float, float, cublasSgemm)
ML_MULTIPLY(double, double, cublasDgemm)
ML_MULTIPLY(Complex<float>, cuComplex, cublasCgemm)
ML_MULTIPLY(Complex<double>, cuDoubleComplex, cublasZgemm)
#undef ML_MULTIPLY

#else

template <class T>
__global__ void multiply_plainly(T* product, Factor<T> left, Factor<T> right) {
  for (const Index column : along_y(right.columns)) {
    for (const Index row : along_x(left.rows))
      product[row + column * left.rows] = product_at(left, right, row, column);
  }
}

template <class T>
void multiply(Call& /*call*/, T* product, const Factor<T>& left, const Factor<T>& right) {
  launch(multiply_plainly<T>, Grid(double(left.rows), double(right.columns)), product, left, right);
}

#endif

template <class T>
void multiply(Call& call, T* product, const T* left, Index left_flip, const T* right,
              Index right_flip, Index rows, Index inner, Index columns) {
  if (rows * columns == 0) return;
  if (inner == 0) return check(cudaMemset(product, 0, sizeof(T) * size_t(rows * columns)));
  multiply(call, product, Factor<T>{left, left_flip, rows, inner},
           Factor<T>{right, right_flip, inner, columns});
}

}  // namespace ml
