#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "host/target/branches.h"

// Finds the value of one number of a case at which a comparison goes the other way. It knows
// nothing of cases or targets.
namespace sil::guide {

// It holds every integer and every float of a test exactly.
using Real = long double;

// What one run showed of the condition.
struct Reading {
  // Some evaluation went the wanted way.
  bool is_reached = false;
  // Empty if the run never came to the condition, or could not be made.
  std::vector<target::Evaluation> evaluations;
};

// A number that can be changed.
struct Dial {
  Real start = 0;
  bool is_whole = false;
  // The value that it can have in place of this one.
  std::function<Real(Real)> allowed;
  // Makes a run. It may be asked again for a value.
  std::function<Reading(Real)> read;
};

struct Solution {
  // If the way was not reached, this came nearest.
  Real value = 0;
  bool is_reached = false;
  // The last whole number at which a comparison of integers still goes the old way.
  std::optional<Real> just_short;
};

// Integers end on the very boundary, where a fault of one shows. Floats end well beyond it, or on
// numbers so short that no precision rounds them, since a reference that computes in another
// precision must go the same way. It takes at most about 120 runs.
Solution solve(const Dial& dial, bool holds);

// With at most so many significant bits.
Real shortened(Real value, int bits);

}  // namespace sil::guide
