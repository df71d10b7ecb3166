#pragma once

#include <functional>
#include <string>

#include "host/init/symbolic/polynomial.h"

// What algebra can't easily tell of polynomials is found by trying values. The answers are likely,
// not certain, and are the same in every run.
namespace sil::init {

// NaN if it is not known, varies, or divides by zero.
double value_at(const Polynomial& whole, const std::function<double(const std::string&)>& symbols);

// Whether a <= b for sizes small and large.
bool never_exceeds(const Polynomial& a, const Polynomial& b);

// With the many spellings of ceil_div, min and max replaced by those.
Polynomial tidied(const Polynomial& whole);

}  // namespace sil::init
