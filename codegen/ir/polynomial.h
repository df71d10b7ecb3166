#pragma once

#include <map>

#include "codegen/ir/expr.h"

namespace sil::codegen::ir {

// A sum of products of atoms, which are whatever is not a sum, a product or a constant.
struct Polynomial {
  // Sorted by key.
  using Atoms = Exprs;
  struct Order {
    bool operator()(const Atoms& one, const Atoms& other) const;
  };

  // No coefficient is 0.
  std::map<Atoms, double, Order> terms;

  [[nodiscard]] std::optional<double> number() const;
  // The p and q of `p * atom + q`, unless `atom` has a higher power.
  [[nodiscard]] std::optional<std::pair<Polynomial, Polynomial>> split(const Expr& atom) const;
};

Polynomial constant_polynomial(double number);
Polynomial operator+(Polynomial one, const Polynomial& other);
Polynomial operator-(Polynomial one, const Polynomial& other);
Polynomial operator*(const Polynomial& one, const Polynomial& other);

enum class Reach {
  // Through the definitions of indices, which is exact.
  indices,
  // Through arithmetic on doubles too, as if that did not round.
  reals,
  // Symbols are atoms.
  surface,
};

Polynomial polynomial_of(const Expr& value, Reach reach);

// `type` is kIndex or kDouble.
Expr expr_of(const Polynomial& polynomial, Type type);

}  // namespace sil::codegen::ir
