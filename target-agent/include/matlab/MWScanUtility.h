// Stands in for GPU Coder's header of this name, as far as cumsum of a vector goes.
#pragma once

// The CPU target may lack Thrust, and gains nothing from it.
#ifdef SILPIL_CPU_TARGET

namespace sil_coder {

template <class Number>
__global__ void scan(Number* first, long step, int count) {
  for (long i = 1; i < count; ++i) first[i * step] += first[(i - 1) * step];
}

}  // namespace sil_coder

template <class Number>
void callThrustScan1D(Number* on_device, bool is_reversed, int count) {
  if (count < 2) return;
  sil_coder::scan<<<1, 1>>>(on_device + (is_reversed ? count - 1 : 0), is_reversed ? -1 : 1, count);
  cudaStreamSynchronize(nullptr);
}

#else

#include <thrust/execution_policy.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/scan.h>

template <class Number>
void callThrustScan1D(Number* on_device, bool is_reversed, int count) {
  if (is_reversed) {
    const auto last = thrust::make_reverse_iterator(on_device + count);
    thrust::inclusive_scan(thrust::device, last, last + count, last);
  } else {
    thrust::inclusive_scan(thrust::device, on_device, on_device + count, on_device);
  }
}

#endif
