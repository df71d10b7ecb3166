#include "host/verdict/row_matching.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/verdict/elementwise.h"
#include "host/verdict/scale.h"

namespace sil::verdict {
namespace {

// Rows that may be the same have the same `exact` part, and `projections` no further apart than any
// two of their other numbers.
struct Key {
  std::uint64_t exact = 0;
  double projection = 0;
  std::size_t row = 0;

  bool operator<(const Key& other) const {
    return std::tie(exact, projection) < std::tie(other.exact, other.projection);
  }
};

struct Side {
  std::vector<Key> keys;
  // The inexact numbers, row by row, each over the typical size of its kind.
  std::vector<double> scaled;
};

std::uint64_t bits_of(const Number& number) {
  if (const auto* real = std::get_if<double>(&number))
    return std::isnan(*real) ? 1 : std::hash<double>()(*real);
  return std::visit([](auto whole) { return static_cast<std::uint64_t>(whole); }, number);
}

Side side_of(const std::vector<Columns>& columns, const std::vector<double>& sizes,
             std::size_t rows, Tensor Columns::*which) {
  Side side;
  for (std::size_t row = 0; row < rows; ++row) {
    Key key{.row = row};
    double weights = 0;
    std::size_t inexact = 0;
    for (std::size_t part = 0; part < columns.size(); ++part) {
      const Tensor& tensor = columns[part].*which;
      const std::size_t width = tensor.count() / rows;
      for (std::size_t i = row * width; i < (row + 1) * width; ++i) {
        const double value = tensor.value(i) / sizes[part];
        const bool is_exact = columns[part].are_exact || !std::isfinite(value);
        key.exact = scramble(key.exact + (is_exact ? bits_of(tensor.number(i)) : 0));
        if (columns[part].are_exact) continue;
        const double weight = 1 + static_cast<double>(scramble(++inexact) >> 11) * 0x1p-53;
        side.scaled.push_back(is_exact ? 0 : value);
        key.projection += weight * side.scaled.back();
        weights += weight;
      }
    }
    if (weights > 0) key.projection /= weights;
    side.keys.push_back(key);
  }
  std::sort(side.keys.begin(), side.keys.end());
  return side;
}

// Pairs rows that differ by at most `reach`, each with the nearest, and takes them from both sides.
void pair_within(double reach, std::size_t width, Side& got, Side& want,
                 std::vector<std::size_t>& pairing) {
  // Bounds the time where nearly all rows are wrong.
  const std::size_t most_tries =
      std::max<std::size_t>(16, 20'000'000 / (1 + want.keys.size() * width));
  constexpr std::size_t kTaken = SIZE_MAX;
  for (Key& wanted : want.keys) {
    const std::size_t middle =
        std::lower_bound(got.keys.begin(), got.keys.end(), wanted) - got.keys.begin();
    Key* nearest = nullptr;
    double least = reach;
    for (const std::ptrdiff_t direction : {1, -1}) {
      std::size_t at = direction > 0 ? middle : middle - 1;
      for (std::size_t tries = 0; tries < most_tries && at < got.keys.size();
           ++tries, at += direction) {
        Key& candidate = got.keys[at];
        if (candidate.exact != wanted.exact ||
            std::fabs(candidate.projection - wanted.projection) > least)
          break;
        if (candidate.row == kTaken) continue;
        double distance = 0;
        for (std::size_t i = 0; i < width; ++i) {
          distance = std::max(distance, std::fabs(got.scaled[candidate.row * width + i] -
                                                  want.scaled[wanted.row * width + i]));
        }
        if (distance > least) continue;
        nearest = &candidate;
        least = distance;
        if (distance == 0) break;
      }
    }
    if (nearest != nullptr)
      pairing[std::exchange(wanted.row, kTaken)] = std::exchange(nearest->row, kTaken);
  }
  for (Side* side : {&got, &want})
    std::erase_if(side->keys, [](const Key& key) { return key.row == kTaken; });
}

bool have_same_exact_parts(const Side& got, const Side& want) {
  return std::equal(got.keys.begin(), got.keys.end(), want.keys.begin(),
                    [](const Key& a, const Key& b) { return a.exact == b.exact; });
}

}  // namespace

std::vector<std::size_t> match_rows(const std::vector<Columns>& columns, std::size_t rows) {
  std::vector<std::size_t> pairing(rows);
  if (rows == 0) return pairing;
  std::vector<double> sizes;
  for (const Columns& part : columns) {
    const double rms = part.are_exact ? 0 : scale_of(part.want).rms;
    sizes.push_back(rms > 0 ? rms : 1);
  }
  Side got = side_of(columns, sizes, rows, &Columns::got);
  Side want = side_of(columns, sizes, rows, &Columns::want);
  const std::size_t width = want.scaled.size() / rows;
  // With one inexact number in a row, no pairing is closer than that of the sorted rows.
  if (width > 1 || !have_same_exact_parts(got, want)) {
    for (int exponent = -52; exponent < 0 && !want.keys.empty(); exponent += width == 0 ? 52 : 3) {
      pair_within(std::ldexp(1.0, exponent), width, got, want, pairing);
    }
  }
  for (std::size_t i = 0; i < want.keys.size(); ++i) pairing[want.keys[i].row] = got.keys[i].row;
  return pairing;
}

}  // namespace sil::verdict
