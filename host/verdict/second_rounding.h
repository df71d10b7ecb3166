#pragma once

#include "host/verdict/model.h"

// Code for `half` or `bfloat16` data either computes in float and rounds once, or rounds its
// intermediate results to that type too. Both are right. These tell the second from a small fault.
namespace sil::verdict {

// In roundoffs of the output, as a root mean square. A sum in 16 bits errs by more.
constexpr double kErrorOfFewRoundings = 2;

// Whether it has 16 bits, a derived allowance, and a reference.
bool may_be_rounded_again(const Question& question, std::size_t output);

// The relative distance in the 2-norm, in roundoffs of the type of `got`.
double roundoffs_between(const Tensor& got, const Tensor& want);

// Whether each number is mainly a sum of many terms, as in a product of matrices, and not only
// scaled by one, as in a norm. No size of its errors could then rule out a 16-bit accumulator. This
// runs the reference once for each input array.
bool is_mainly_a_sum(const Question& question, std::size_t output);

// Whether numbers of `got` that are not the nearest to the wanted ones lie on the other side for
// inputs that are nearly the same. Rounding twice does that. A wrong formula or truncation, with
// one rounding, errs to the same side again. This runs `code` and the reference several times.
bool errs_by_chance(const Question& question, std::size_t output, const Tensor& got, Model& code);

}  // namespace sil::verdict
