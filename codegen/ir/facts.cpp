#include "codegen/ir/facts.h"

#include <algorithm>

namespace sil::codegen::ir {
namespace {

// Polynomials that are all never negative exactly if the comparison holds. None for other nodes.
Facts margins_of(const Node& comparison) {
  const Exprs& sides = comparison.operands;
  if (!comparison.is_pure() || sides.size() != 2 || sides[0]->type != kIndex ||
      sides[1]->type != kIndex)
    return {};
  const Polynomial left = polynomial_of(sides[0], Reach::indices);
  const Polynomial gap = polynomial_of(sides[1], Reach::indices) - left;
  if (comparison.is_call("<=")) return {gap};
  if (comparison.is_call("<")) return {gap - constant_polynomial(1)};
  if (comparison.is_call("within")) return {left, gap - constant_polynomial(1)};
  return {};
}

}  // namespace

Facts facts_from(const Expr& condition, bool outcome) {
  const Expr plain = resolved(condition);
  if (plain->is_call("!")) return facts_from(plain->operands[0], !outcome);
  if (plain->is_call(outcome ? "&&" : "||")) {
    Facts facts = facts_from(plain->operands[0], outcome);
    for (Polynomial& fact : facts_from(plain->operands[1], outcome))
      facts.push_back(std::move(fact));
    return facts;
  }
  Facts margins = margins_of(*plain);
  if (outcome) return margins;
  return margins.size() == 1 ? Facts{constant_polynomial(-1) - margins[0]} : Facts();
}

bool follows_from(const Facts& facts, const Expr& condition) {
  const Facts margins = margins_of(*condition);
  return !margins.empty() && std::all_of(margins.begin(), margins.end(), [&](const auto& margin) {
    return is_never_negative(margin, Reach::indices, facts);
  });
}

}  // namespace sil::codegen::ir
