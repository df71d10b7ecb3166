#pragma once

#include "host/verdict/model.h"

namespace sil::verdict {

constexpr double kFloatRoundoff = 0x1p-24;
constexpr double kDoubleRoundoff = 0x1p-53;
// With more terms, a sum can drift further than its order is allowed to explain.
constexpr double kVeryLongSum = 4096;

// How coarse the arithmetic behind one output may be, by the test's types and its `precision`.
// Narrower types than float are taken to be computed in float, unless `is_rounded_again`.
class Grade {
 public:
  Grade(const suite::Test& test, std::size_t output, bool is_rounded_again = false);

  // The relative error of one operation on numbers as large as the output.
  [[nodiscard]] double roundoff() const { return roundoff_; }
  // The same for what is computed from one input.
  [[nodiscard]] double roundoff_of(std::size_t input) const;
  // A double that floats feed, such as a position from an origin and a measurement.
  [[nodiscard]] bool is_mixed() const { return is_mixed_; }
  // How the reference computes as the code under test does.
  [[nodiscard]] Arithmetic native() const { return native_; }

  // The relative error that a few operations, or operands, may have.
  [[nodiscard]] double of_operations(double roundoff) const;
  // What the order of a sum of this many terms may add, relative to the sum.
  [[nodiscard]] double of_order(double roundoff, double terms) const;
  // The same relative to the root of the terms' squares, with the operations. It is what counts
  // where the terms cancel.
  [[nodiscard]] double of_terms(double roundoff, double terms) const;
  [[nodiscard]] double absolute() const { return absolute_; }

 private:
  const suite::Test& test_;
  double roundoff_;
  bool is_mixed_;
  bool has_coarse_scalars_;
  Arithmetic native_;
  // What `precision` adds.
  double declared_ = 0;
  double roundoff_of_sums_ = 0;
  double absolute_ = 0;
};

}  // namespace sil::verdict
