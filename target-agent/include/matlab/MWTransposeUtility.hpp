// Stands in for GPU Coder's header of this name: gpucoder.transpose and gpucoder.ctranspose.
#pragma once

#include <cuda_runtime.h>

namespace sil_coder {

template <class Number>
__device__ auto conjugate(Number& number, int /*first_choice*/) -> decltype(void(number.im)) {
  number.im = -number.im;
}
template <class Number>
__device__ void conjugate(Number& /*real*/, long /*second_choice*/) {}

template <class Number>
__global__ void transpose(const Number* from, Number* to, long rows, long columns,
                          bool conjugates) {
  const long at = threadIdx.x + static_cast<long>(blockDim.x) * blockIdx.x;
  if (at >= rows * columns) return;
  Number number = from[at / columns + at % columns * rows];
  if (conjugates) conjugate(number, 0);
  to[at] = number;
}

}  // namespace sil_coder

// Both arrays are column-major and on the device. The sizes are those of `from`.
template <class Number>
void transposeImpl(const Number* from, Number* to, long rows, long columns, bool conjugates) {
  constexpr unsigned kBlock = 256;
  const auto blocks = static_cast<unsigned>((rows * columns + kBlock - 1) / kBlock);
  if (blocks > 0) sil_coder::transpose<<<blocks, kBlock>>>(from, to, rows, columns, conjugates);
}
