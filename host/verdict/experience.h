#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

namespace sil::verdict {

// A part of the allowance that one call of the reference gives a sample of.
enum class Term : std::uint8_t {
  // The length of the longest sum.
  length,
  // The sensitivity to random inputs, and to chosen ones and scalars.
  drawn,
  chosen,
  // The reference's own rounding.
  jitter,
  exact_jitter,
  // The sizes that the numbers have for other inputs, and for inputs near 1.
  usual,
  unit_scale,
  // The reference in another precision, and rounding one way.
  precision,
  direction,
};

// What the earlier cases of a test have shown about one output. It saves calls of the reference,
// and plays no part in the full allowance, so a case that fails does so by itself too.
struct Experience {
  // The one that last settled a case comes first.
  std::array<Term, 9> order = {Term::length,     Term::drawn,        Term::chosen,
                               Term::jitter,     Term::exact_jitter, Term::usual,
                               Term::unit_scale, Term::precision,    Term::direction};

  struct Length {
    double terms = 1;
    // Every input has been tried.
    bool is_final = false;
  };
  // By the combination of listed values, and the values of the ranges.
  std::map<std::pair<std::size_t, std::vector<std::int64_t>>, Length> lengths;

  // After a failure, others are likely, and each of those takes the full allowance anyway.
  bool has_failed = false;

  // The code has been seen to round this 16-bit output more than once. This does widen the
  // allowance, as any case that needs it would show for itself.
  bool is_rounded_again = false;
};

}  // namespace sil::verdict
