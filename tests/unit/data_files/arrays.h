#pragma once

#include <gmock/gmock.h>

#include <random>
#include <sstream>
#include <vector>

#include "host/data/array.h"

namespace sil::testing {

// "[2][3]: 1 2 3 4 5 6", or what is wrong.
template <class Read>
std::string outcome_of(const Read& read) try {
  const data::Array array = read();
  std::vector<double> numbers(array.bytes.size() / size_of(array.scalar));
  convert(array.scalar, array.data(), Scalar::f64, numbers.data(), numbers.size());
  std::ostringstream text;
  text.precision(12);
  text << shape_text(array.shape) << (array.is_complex ? " complex:" : ":");
  for (const double number : numbers) text << ' ' << number;
  return text.str();
} catch (const data::Unusable& unusable) {
  return unusable.what();
}

// Reads many damaged copies of `file`. Each must be refused, or be an array as large as its shape.
template <class Read>
void fuzz(const std::string& file, int rounds, const Read& read) {
  std::mt19937 random(11);
  for (int round = 0; round < rounds; ++round) {
    std::string damaged = file;
    for (unsigned edits = 1 + random() % 3; edits > 0 && !damaged.empty(); --edits) {
      const std::size_t at = random() % damaged.size();
      const char other =
          random() % 2 == 0 ? file[random() % file.size()] : static_cast<char>(random());
      damaged.replace(at, random() % 3, random() % 3, other);
    }
    try {
      const data::Array array = read(damaged);
      ASSERT_EQ(array.bytes.size(), array.needed_bytes()) << damaged;
    } catch (const data::Unusable& unusable) {
      ASSERT_STRNE(unusable.what(), "");
    }
  }
}

}  // namespace sil::testing
