#pragma once

#include <cstddef>
#include <vector>

#include "host/tensor/tensor.h"
#include "host/verdict/scale.h"

namespace sil::verdict {

// Element i may differ by own[i] + absolute + max(floor, relative |want|) + ulps spacing(want),
// where the spacing is that of the output's type, and 1 for integers. The default allows nothing.
// Half an ulp stands for rounding to the nearest number.
struct Bound {
  double absolute = 0;
  double relative = 0;
  double ulps = 0;
  // Doubles, or empty.
  Tensor own;
  // For numbers that are small because their terms cancel, and its share of a usual number.
  double floor = 0;
  double floor_share = 0;
};

struct Miss {
  std::size_t index = 0;
  // Error over allowance.
  double ratio = 0;
  double allowance = 0;
};

struct Comparison {
  std::size_t failures = 0;
  std::size_t unequal = 0;
  // Elements that would have failed as 0, and those that are not 0.
  std::size_t telling = 0;
  std::size_t nonzero = 0;
  // The worst failures, worst first; without any, the one element that came nearest.
  std::vector<Miss> worst;
  // |got - want| / |want| in the 2-norm.
  double relative_norm = 0;
  // The mean relative error that only the bound's floor allows. Each counts as at most 1.
  double leaning = 0;
};

// NaN matches NaN, an infinity matches the same infinity, and -0 matches +0. An infinity also
// matches a number that the output's type may round to it, and the largest number of a type that
// saturates matches all beyond it. `scale` is that of `want`.
Comparison compare(const Tensor& got, const Tensor& want, const Scale& scale, const Bound& bound);

// The relative error that a quarter of the wanted numbers could not have within the bound, as
// `scalar`. 0 if all are 0.
double resolution_of(const Tensor& want, const Bound& bound, Scalar scalar);

// The indices of the first `most` failures.
std::vector<std::size_t> failing_indices(const Tensor& got, const Tensor& want, const Bound& bound,
                                         std::size_t most);

}  // namespace sil::verdict
