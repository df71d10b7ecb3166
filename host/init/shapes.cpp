#include "host/init/shapes.h"

#include <algorithm>
#include <tuple>

namespace sil::init {

std::vector<Polynomial> shape_of(const ModelArray& array, const Model& model) {
  constexpr std::size_t kHighestRank = 6;
  if (array.size.constant()) return {array.size};
  // Each stride that divides what is left splits off the dimensions within it.
  std::vector<Polynomial> parts;
  Polynomial inner = 1;
  while (parts.size() < kHighestRank) {
    Polynomial next;
    for (const Polynomial& stride : array.strides) {
      const Polynomial rows = exact_quotient(array.size, stride);
      const Polynomial length = exact_quotient(stride, inner);
      if (rows.terms().empty() || length.terms().empty() || rows == 1 || length == 1 ||
          length.terms()[0].coefficient < 0)
        continue;
      // A large constant stride is mostly that of a block or a tile.
      if (length.constant() > 16) continue;
      if (!next.is_known() || exact_quotient(next, stride).is_known()) next = stride;
    }
    if (!next.is_known()) break;
    parts.push_back(exact_quotient(next, inner));
    inner = next;
  }
  parts.push_back(exact_quotient(array.size, inner));
  // What its own strides do not order follows those of the other arrays, and then the parameters.
  const auto rank_of = [&](const Factor& factor) {
    const bool is_stride = std::ranges::any_of(model.arrays, [&](const ModelArray& other) {
      return std::ranges::count(other.strides, Polynomial::of(factor)) > 0;
    });
    const auto integer = std::ranges::find(model.integers, factor->key, &ModelInteger::name);
    // A size that the function need not be told is mostly the outermost.
    return std::tuple(is_stride, integer != model.integers.end() && integer->position.parameter,
                      integer);
  };
  std::vector<Polynomial> shape;
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    if (part->constant() && !shape.empty() && shape.back().constant()) {
      shape.back() = shape.back() * *part;
      continue;
    }
    if (part->terms().size() != 1 || part->terms()[0].factors.size() < 2) {
      shape.push_back(*part);
      continue;
    }
    Term term = part->terms()[0];
    std::ranges::stable_sort(term.factors, {}, rank_of);
    for (const Factor& factor : term.factors) shape.push_back(Polynomial::of(factor));
    shape.back() = shape.back() * term.coefficient;
  }
  return shape;
}

}  // namespace sil::init
