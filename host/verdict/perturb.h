#pragma once

#include <cstddef>
#include <cstdint>

#include "host/tensor/tensor.h"

// The arithmetic of probing a function: small changes to its inputs, and what they did.
namespace sil::verdict {

// A well-mixed function of `key`, the same on every machine.
std::uint64_t scramble(std::uint64_t key);

// Each number times 1 + step w, as `scalar`. w is uniform in (-1, 1) and drawn from `key`, or is 1
// throughout if `key` is 0.
Tensor perturbed(const Tensor& input, double step, std::uint64_t key, Scalar scalar);

// `count` doubles that are 0.
Tensor zeros(os::SharedArena& arena, std::size_t count);

// Raises each of `largest` to factor |a - b|, where that is finite.
void raise_to_distance(const Tensor& largest, const Tensor& a, const Tensor& b, double factor);

// Multiplies by `factor` the part of each of `changes` that exceeds share |want|.
void magnify_excess(const Tensor& changes, const Tensor& want, double share, double factor);

// Adds each of `term` to `sum`. Both are doubles.
void add_to(const Tensor& sum, const Tensor& term);

// Of the `values` where `want` is finite and within `ceiling`; of a sample, if they are many.
double median_of(const Tensor& values, const Tensor& want, double ceiling);

}  // namespace sil::verdict
