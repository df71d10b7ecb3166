#include "host/verdict/perturb.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "common/base/parallel.h"
#include "common/numbers/vectorised.h"

namespace sil::verdict {
namespace {

using Buffer = std::array<double, kBlockNumbers>;

// Calls `work(first, count)` for each block, on all cores.
template <class Work>
void for_each_block(std::size_t count, const Work& work) {
  parallel_for(count, kPieceNumbers, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += kBlockNumbers) {
      work(first, std::min(kBlockNumbers, end - first));
    }
  });
}

double* doubles(const Tensor& tensor, std::size_t first) {
  return reinterpret_cast<double*>(tensor.at(first));
}

SIL_VECTORISED void raise_block(double* largest, const double* a, const double* b,
                                std::size_t count, double factor) {
  for (std::size_t i = 0; i < count; ++i) {
    const double distance = factor * std::fabs(a[i] - b[i]);
    const double finite = distance <= DBL_MAX ? distance : 0;
    largest[i] = finite > largest[i] ? finite : largest[i];
  }
}

}  // namespace

// The finaliser of SplitMix64.
std::uint64_t scramble(std::uint64_t key) {
  key += 0x9E3779B97F4A7C15ULL;
  key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9ULL;
  key = (key ^ key >> 27) * 0x94D049BB133111EBULL;
  return key ^ key >> 31;
}

Tensor perturbed(const Tensor& input, double step, std::uint64_t key, Scalar scalar) {
  Tensor result(input.arena(), scalar, input.count());
  for_each_block(input.count(), [&](std::size_t first, std::size_t count) {
    Buffer buffer;
    const double* values = input.read(first, std::span(buffer).first(count));
    for (std::size_t i = 0; i < count; ++i) {
      const double w =
          key == 0 ? 1 : static_cast<std::int32_t>(scramble(key + first + i) >> 32) * 0x1p-31;
      buffer[i] = values[i] * (1 + step * w);
    }
    convert(Scalar::f64, buffer.data(), scalar, result.at(first), count);
  });
  return result;
}

Tensor zeros(os::SharedArena& arena, std::size_t count) {
  Tensor result(arena, Scalar::f64, count);
  for_each_block(count, [&](std::size_t first, std::size_t length) {
    std::fill_n(doubles(result, first), length, 0.0);
  });
  return result;
}

void raise_to_distance(const Tensor& largest, const Tensor& a, const Tensor& b, double factor) {
  for_each_block(a.count(), [&](std::size_t first, std::size_t count) {
    Buffer a_buffer;
    Buffer b_buffer;
    raise_block(doubles(largest, first), a.read(first, std::span(a_buffer).first(count)),
                b.read(first, std::span(b_buffer).first(count)), count, factor);
  });
}

void magnify_excess(const Tensor& changes, const Tensor& want, double share, double factor) {
  for_each_block(changes.count(), [&](std::size_t first, std::size_t count) {
    Buffer buffer;
    const double* wanted = want.read(first, std::span(buffer).first(count));
    double* change = doubles(changes, first);
    for (std::size_t i = 0; i < count; ++i) {
      const double excess = change[i] - share * std::fabs(wanted[i]);
      if (excess > 0) change[i] += (factor - 1) * excess;
    }
  });
}

void add_to(const Tensor& sum, const Tensor& term) {
  for_each_block(sum.count(), [&](std::size_t first, std::size_t count) {
    std::transform(doubles(sum, first), doubles(sum, first + count), doubles(term, first),
                   doubles(sum, first), std::plus<>());
  });
}

double median_of(const Tensor& values, const Tensor& want, double ceiling) {
  constexpr std::size_t kSample = 16384;
  std::vector<double> sample;
  for (std::size_t i = 0; i < std::min(kSample, values.count()); ++i) {
    const std::size_t index = values.count() <= kSample ? i : scramble(i) % values.count();
    if (std::fabs(want.value(index)) <= std::min(ceiling, DBL_MAX)) {
      sample.push_back(*doubles(values, index));
    }
  }
  if (sample.empty()) return 0;
  // Of two middle values, the lower: one sensitive element must not excuse its only neighbour.
  const auto middle = sample.begin() + static_cast<std::ptrdiff_t>((sample.size() - 1) / 2);
  std::nth_element(sample.begin(), middle, sample.end());
  return *middle;
}

}  // namespace sil::verdict
