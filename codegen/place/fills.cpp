#include "codegen/place/fills.h"

#include <algorithm>

#include "codegen/ir/arithmetic.h"

namespace sil::codegen::place {
using namespace ir;
using enum Statement::Kind;

namespace {

// The array whose first elements a statement sets to one constant.
Symbol array_filled_by(const Statement& statement) {
  if (statement.kind != loop || statement.operands.empty() || statement.body.size() != 1)
    return nullptr;
  const Statement& only = statement.body[0];
  const bool fills = only.kind == store && only.operands[1]->rank == 0 &&
                     same(offset_of(*only.operands[0]), refer(statement.target));
  return fills ? only.operands[0]->symbol : nullptr;
}

bool is_store_to(const Statement& statement, const Symbol& array) {
  return statement.kind == store && statement.operands[0]->symbol == array;
}

bool only_stores_to(const Statement& whole, const Symbol& array) {
  const Symbols inner = declared_in(whole);
  return !any_statement(whole, [&](const Statement& each) {
    // Those of a `while` and of an inlined function skip no store of a counted loop.
    bool is_other = (each.kind == leave || each.kind == next) &&
                    (each.target->count || !inner.contains(each.target));
    is_other |= each.target == array;
    for (std::size_t i = 0; i < each.operands.size(); ++i) {
      for_each_node(each.operands[i], [&](const Node& node) {
        is_other |= node.symbol == array &&
                    !(each.kind == store && i == 0 && &node == each.operands[0].get());
      });
    }
    return is_other;
  });
}

// Whether, in some order, the counters count through `count` elements as `element` does.
bool counts_through(Exprs counters, const Node& element, const Expr& count) {
  const auto by_id = [](const Expr& one, const Expr& other) { return one->rank < other->rank; };
  do {
    Expr offset = index(0);
    Expr stride = index(1);
    for (const Expr& counter : counters) {
      offset = add(offset, multiply(counter, stride));
      stride = multiply(stride, counter->symbol->count);
    }
    if (same(offset, offset_of(element)) && same(stride, count)) return true;
  } while (std::next_permutation(counters.begin(), counters.end(), by_id));
  return false;
}

// Of the loops `user`, which do nothing else with the array than store to it.
class Absorber {
 public:
  Absorber(const Statement& fill, const Statement& user)
      : filling_(fill.body[0]), array_(filling_.operands[0]->symbol), count_(fill.operands[0]) {
    for_each_statement(user, [&](const Statement& each) { stores_ += is_store_to(each, array_); });
  }

  // Says whether the fill has become needless.
  bool absorb_into(Statement& nest, Exprs counters) const {
    if (nest.kind != loop || nest.operands.empty() || counters.size() == 3) return false;
    counters.push_back(refer(nest.target));
    const auto is_own_store = [&](const Statement& each) {
      return is_store_to(each, array_) && counts_through(counters, *each.operands[0], count_);
    };
    if (std::any_of(nest.body.begin(), nest.body.end(), is_own_store)) return true;
    if (const Expr own = only_offset_in(nest, is_own_store)) {
      Statement first = filling_;
      first.operands[0] = element(array_, {own});
      nest.body.insert(nest.body.begin(), std::move(first));
      return true;
    }
    return std::any_of(nest.body.begin(), nest.body.end(),
                       [&](Statement& inner) { return absorb_into(inner, counters); });
  }

 private:
  // Null unless every store is in `nest`, and to the iteration's own element. Another's might be
  // undone.
  Expr only_offset_in(const Statement& nest,
                      const std::function<bool(const Statement&)>& is_own_store) const {
    Exprs offsets;
    for_each_statement(nest, [&](const Statement& each) {
      if (is_own_store(each)) offsets.push_back(offset_of(*each.operands[0]));
    });
    const auto differs = [&](const Expr& offset) { return !same(offset, offsets[0]); };
    if (offsets.empty() || offsets.size() != stores_ ||
        std::any_of(offsets.begin(), offsets.end(), differs))
      return nullptr;
    const Symbols inner = declared_in(nest);
    return hoisted(offsets[0],
                   [&](const Symbol& each) { return each != nest.target && inner.contains(each); });
  }

  Statement filling_;
  Symbol array_;
  Expr count_;
  std::size_t stores_ = 0;
};

}  // namespace

void absorb_fills(Block& body) {
  for (auto fill = body.begin(); fill != body.end(); ++fill) {
    absorb_fills(fill->body);
    absorb_fills(fill->otherwise);
    const Symbol array = array_filled_by(*fill);
    if (!array) continue;
    const auto user = std::find_if(fill + 1, body.end(), [&](const Statement& each) {
      return free_in(each).contains(array) || any_statement(each, [](const Statement& inner) {
               return inner.kind == leave || inner.kind == next;
             });
    });
    if (user != body.end() && only_stores_to(*user, array) &&
        Absorber(*fill, *user).absorb_into(*user, {}))
      fill->body.clear();
  }
}

}  // namespace sil::codegen::place
