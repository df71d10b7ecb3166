// Stands in for GPU Coder's header of this name, as far as cumsum of a vector goes.
#pragma once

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
