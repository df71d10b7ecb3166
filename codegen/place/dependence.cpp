#include "codegen/place/dependence.h"

#include <algorithm>

#include "codegen/ir/arithmetic.h"
#include "codegen/ir/bounds.h"

namespace sil::codegen::place {
using namespace ir;
using enum Statement::Kind;

namespace {

// Tells what may differ between two times that a statement computes it.
class Region {
 public:
  explicit Region(const Statement& whole)
      : inner_(declared_in(whole)), written_(written_in(whole)) {}

  [[nodiscard]] bool is_inner(const Symbol& symbol) const { return inner_.contains(symbol); }
  [[nodiscard]] const Symbols& written() const { return written_; }

  bool varies(const Expr& value) {
    bool found = false;
    for_each_node(value,
                  [&](const Node& node) { found = found || (node.symbol && varies(node.symbol)); });
    return found;
  }

 private:
  bool varies(const Symbol& symbol) {
    if (!is_inner(symbol)) return written_.contains(symbol);
    if (!symbol->definition) return true;
    if (const auto known = varies_.find(symbol); known != varies_.end()) return known->second;
    const bool found = varies(symbol->definition);
    return varies_[symbol] = found;
  }

  Symbols inner_;
  Symbols written_;
  std::map<Symbol, bool, ById> varies_;
};

struct Access {
  // An element, or the array itself where any of it may be touched.
  Expr place;
  bool writes = false;
};

std::vector<Access> accesses_to(const Symbol& array, const Statement& whole) {
  std::map<std::string, Access> found;
  const std::function<void(const Expr&, bool)> note = [&](const Expr& value, bool writes) {
    if (value->symbol == array)
      found.try_emplace(value->key, Access{value}).first->second.writes |= writes;
    for (const Expr& operand : value->operands) note(operand, false);
  };
  for_each_statement(whole, [&](const Statement& each) {
    if (each.target == array) note(refer(array), true);
    for (std::size_t i = 0; i < each.operands.size(); ++i)
      note(each.operands[i], each.kind == store && i == 0);
  });
  std::vector<Access> all;
  all.reserve(found.size());
  for (const auto& [key, access] : found) all.push_back(access);
  return all;
}

// Each iteration has a window of subscripts, and the windows of two iterations must not overlap.
class Windows {
 public:
  Windows(const Statement& loop, Region& region) : counter_(refer(loop.target)), region_(region) {}

  [[nodiscard]] bool are_apart(const Node& one, const Node& other) const {
    const Exprs& left = one.operands;
    const Exprs& right = other.operands;
    if (left.size() > 1 && right.size() > 1 && is_fixed_alike(left[3], right[3]) &&
        is_fixed_alike(left[4], right[4])) {
      for (std::size_t d = 0; d < 3; ++d) {
        if (are_apart(left[d], right[d])) return true;
      }
    }
    return are_apart(offset_of(one), offset_of(other));
  }

 private:
  struct Window {
    // From one iteration to the next.
    Polynomial stride;
    Polynomial rest;
  };

  [[nodiscard]] bool is_fixed_alike(const Expr& one, const Expr& other) const {
    return same(one, other) && !region_.varies(one);
  }

  [[nodiscard]] bool varies(const Polynomial& polynomial) const {
    return std::any_of(polynomial.terms.begin(), polynomial.terms.end(), [&](const auto& term) {
      return std::any_of(term.first.begin(), term.first.end(),
                         [&](const Expr& atom) { return region_.varies(atom); });
    });
  }

  [[nodiscard]] std::optional<Window> window_of(const Expr& subscript) const {
    const auto parts = polynomial_of(subscript, Reach::reals).split(counter_);
    if (!parts || varies(parts->first)) return std::nullopt;
    return Window{parts->first, parts->second};
  }

  // Whether `one` - `other` is at least `margin` in any two iterations.
  [[nodiscard]] bool exceeds(const Polynomial& one, const Polynomial& other,
                             const Polynomial& margin) const {
    const auto atom_varies = [&](const Expr& atom) { return region_.varies(atom); };
    const auto least = bound_of(one, Side::lower, atom_varies);
    const auto most = bound_of(other, Side::upper, atom_varies);
    return least && most && is_never_negative(*least - *most - margin, Reach::reals);
  }

  [[nodiscard]] bool are_apart(const Expr& one, const Expr& other) const {
    const Polynomial unit = constant_polynomial(1);
    const Polynomial left = polynomial_of(one, Reach::reals);
    const Polynomial right = polynomial_of(other, Reach::reals);
    if (exceeds(left, right, unit) || exceeds(right, left, unit)) return true;
    const auto first = window_of(one);
    const auto second = window_of(other);
    if (!first || !second || !(first->stride - second->stride).terms.empty()) return false;
    const auto fit_within = [&](const Polynomial& stride) {
      return exceeds(first->rest, second->rest, unit - stride) &&
             exceeds(second->rest, first->rest, unit - stride);
    };
    return fit_within(first->stride) || fit_within(Polynomial() - first->stride);
  }

  Expr counter_;
  Region& region_;
};

std::optional<std::string> conflict_in(const Symbol& array, const Statement& loop, Region& region) {
  const std::vector<Access> accesses = accesses_to(array, loop);
  const Windows windows(loop, region);
  for (const Access& one : accesses) {
    if (one.place->op != Node::Op::element)
      return "each iteration may change all of " + array->name;
  }
  for (const Access& one : accesses) {
    for (const Access& other : accesses) {
      if (!one.writes || windows.are_apart(*one.place, *other.place)) continue;
      return other.writes
                 ? "two iterations may write the same element of " + array->name
                 : "one iteration may read an element of " + array->name + " that another writes";
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> dependence_in(const Statement& loop) {
  if (loop.operands.empty()) return "its condition decides after each iteration";
  Region region(loop);
  const bool ends_early = any_statement(loop, [&](const Statement& each) {
    return each.kind == leave && (each.target == loop.target || !region.is_inner(each.target));
  });
  if (ends_early) return "it may end early, by `break` or `return`";
  for (const Symbol& written : region.written()) {
    if (region.is_inner(written)) continue;
    if (written->kind == SymbolData::Kind::array) {
      if (auto conflict = conflict_in(written, loop, region)) return conflict;
      continue;
    }
    // These hold the class or a size of the variable that is named before the suffix.
    const bool is_about = written->type == kIndex;
    return (is_about ? written->name.substr(0, written->name.rfind('_')) : written->name) +
           " is carried from one iteration to the next, or used after the last";
  }
  return std::nullopt;
}

Expr ceiling_of(const Expr& size, const Statement& region) {
  const Region scope(region);
  const auto before = [&](const Expr& value) {
    return hoisted(value, [&](const Symbol& each) {
      return scope.is_inner(each) || scope.written().contains(each);
    });
  };
  if (const Expr exact = before(size)) return cast(exact, kDouble);
  const auto bound = bound_of(polynomial_of(size, Reach::reals), Side::upper,
                              [&](const Expr& atom) { return before(atom) == nullptr; });
  return bound ? before(expr_of(*bound, kDouble)) : nullptr;
}

}  // namespace sil::codegen::place
