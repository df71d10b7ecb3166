#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "host/init/symbolic/polynomial.h"

// The largest value of an index, from the limits of its variables and the guards around it.
namespace sil::init {

// part <= limit, where every term of `part` varies.
struct Guard {
  Polynomial part;
  Polynomial limit;
};
using Guards = std::vector<Guard>;

// What follows from a <= b.
Guards guards_from(const Polynomial& a, const Polynomial& b);

// It does not vary. It may be too large, if the guards say more than is understood here.
Polynomial largest_value(const Polynomial& index, std::span<const Guard> guards);

// index = the sum of variable * stride, and a rest that does not vary.
struct Step {
  // One atom that varies, or a product of them.
  Polynomial variable;
  Polynomial stride;
};
// By the texts of their variables.
std::map<std::string, Step> steps_of(const Polynomial& index);

// An open limit is a symbol for the number of values of something that nothing bounds. That of the
// numbers in an array is named after the array, and the others after their serial.
Polynomial open_limit(const std::string& name);
bool is_open_limit(const std::string& symbol);
bool has_open_limit(const Polynomial& whole);

}  // namespace sil::init
