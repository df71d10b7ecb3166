// What references call in place of rint() and its kin. They round to nearest in every rounding
// mode.
#include <cmath>

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names.
#define SIL_NEAREST(Real, suffix)                                                              \
  extern "C" Real __wrap_rint##suffix(Real x) { return ::roundeven##suffix(x); }               \
  extern "C" Real __wrap_nearbyint##suffix(Real x) { return ::roundeven##suffix(x); }          \
  extern "C" long __wrap_lrint##suffix(Real x) { return std::lround(::roundeven##suffix(x)); } \
  extern "C" long long __wrap_llrint##suffix(Real x) {                                         \
    return std::llround(::roundeven##suffix(x));                                               \
  }

SIL_NEAREST(double, )
SIL_NEAREST(float, f)
SIL_NEAREST(long double, l)
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
