#pragma once

#include <cmath>
#include <cstddef>

#include "host/tensor/tensor.h"

namespace sil::verdict {

// How large an array's numbers are. NaN and infinities are left out.
struct Scale {
  double largest = 0;
  // Numbers beyond it are sentinels, such as FLT_MAX for "no hit": huge, and far from all others.
  // They would swell the terms that all elements share, so `rms` leaves them out.
  double ceiling = INFINITY;
  double rms = 0;
  std::size_t nans = 0;

  // A power of two that brings numbers up to `magnitude` to where their squares are safe.
  static double unit_for(double magnitude);
};

Scale scale_of(const Tensor& tensor);

}  // namespace sil::verdict
