#include "codegen/place/prune.h"

#include <algorithm>
#include <utility>

#include "codegen/ir/arithmetic.h"

namespace sil::codegen::place {
using namespace ir;
using enum Statement::Kind;

namespace {

class Pruner {
 public:
  void run(Block& body) {
    for (std::size_t known = 0; mark(body), needed_.size() != known;) known = needed_.size();
    sweep(body);
  }

 private:
  [[nodiscard]] bool writes_needed(const Statement& statement) const {
    const Symbols written = written_in(statement);
    return std::any_of(written.begin(), written.end(),
                       [&](const Symbol& each) { return needed_.contains(each); });
  }

  // Whatever its bodies hold.
  [[nodiscard]] bool matters(const Statement& statement) const {
    switch (statement.kind) {
      case let:
      case declare:
      case assign:
      case allocate:
      case move: return needed_.contains(statement.target);
      case store: return needed_.contains(statement.operands[0]->symbol);
      case reduce: return writes_needed(statement);
      case routine: return statement.text.starts_with("::") || writes_needed(statement);
      // A `while` may never end.
      case loop: return statement.operands.empty();
      case branch:
      case scope:
      case launch: return false;
      default: return true;
    }
  }

  // Says whether anything of the block stays.
  bool mark(const Block& block) {
    bool stays = false;
    for (auto each = block.rbegin(); each != block.rend(); ++each) stays |= mark(*each);
    return stays;
  }

  bool mark(const Statement& statement) {
    const bool has_body = mark(statement.body);
    if (!mark(statement.otherwise) && !has_body && !matters(statement)) return false;
    if (statement.target) needed_.insert(statement.target);
    const auto need = [&](const Node& node) {
      if (node.symbol) needed_.insert(node.symbol);
    };
    for (const Expr& operand : statement.operands) for_each_node(operand, need);
    for (std::size_t i = 1; statement.kind == reduce && i <= 3; ++i)
      for_each_node(statement.operands[i]->symbol->count, need);
    return true;
  }

  void sweep(Block& block) const {
    for (Statement& statement : block) {
      sweep(statement.body);
      sweep(statement.otherwise);
    }
    std::erase_if(block, [&](const Statement& each) {
      return each.body.empty() && each.otherwise.empty() && !matters(each);
    });
  }

  Symbols needed_;
};

// The array whose first elements a statement sets to one constant.
Symbol array_filled_by(const Statement& statement) {
  if (statement.kind != loop || statement.operands.empty() || statement.body.size() != 1)
    return nullptr;
  const Statement& only = statement.body[0];
  const bool fills = only.kind == store && only.operands[1]->rank == 0 &&
                     same(offset_of(*only.operands[0]), refer(statement.target));
  return fills ? only.operands[0]->symbol : nullptr;
}

// Whether nested loops store to each of the `count` elements, whatever they compute.
bool stores_all(const Block& block, const Symbol& array, const Expr& count, const Exprs& counters) {
  return std::any_of(block.begin(), block.end(), [&](const Statement& statement) {
    if (statement.kind == loop && !statement.operands.empty()) {
      Exprs inner = counters;
      inner.push_back(refer(statement.target));
      return stores_all(statement.body, array, count, inner);
    }
    if (statement.kind != store || statement.operands[0]->symbol != array || counters.size() > 3)
      return false;
    // In some order, the counters must count through the array as its subscripts do.
    Exprs order = counters;
    const auto by_id = [](const Expr& one, const Expr& other) { return one->rank < other->rank; };
    do {
      Expr offset = index(0);
      Expr stride = index(1);
      for (const Expr& counter : order) {
        offset = add(offset, multiply(counter, stride));
        stride = multiply(stride, counter->symbol->count);
      }
      if (same(offset, offset_of(*statement.operands[0])) && same(stride, count)) return true;
    } while (std::next_permutation(order.begin(), order.end(), by_id));
    return false;
  });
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

}  // namespace

void prune(Block& body) { Pruner().run(body); }

void remove_needless_fills(Block& body) {
  for (auto fill = body.begin(); fill != body.end(); ++fill) {
    remove_needless_fills(fill->body);
    remove_needless_fills(fill->otherwise);
    const Symbol array = array_filled_by(*fill);
    if (!array) continue;
    const auto user = std::find_if(fill + 1, body.end(), [&](const Statement& each) {
      return free_in(each).contains(array) || any_statement(each, [](const Statement& inner) {
               return inner.kind == leave || inner.kind == next;
             });
    });
    if (user != body.end() && only_stores_to(*user, array) &&
        stores_all({*user}, array, fill->operands[0], {}))
      fill->body.clear();
  }
}

void add_releases(Block& body) {
  Symbols unreleased;
  for (const Statement& each : body) {
    if ((each.kind == allocate || each.kind == declare) &&
        each.target->kind == SymbolData::Kind::array)
      unreleased.insert(each.target);
  }
  Block old = std::exchange(body, {});
  for (auto each = old.rbegin(); each != old.rend(); ++each) {
    for (const Symbol& used : free_in(*each)) {
      // The end of the block frees it anyway.
      if (unreleased.erase(used) > 0 && !body.empty())
        body.push_back({.kind = release, .target = used, .at = each->at});
    }
    if (each->kind != launch) {
      add_releases(each->body);
      add_releases(each->otherwise);
    }
    body.push_back(std::move(*each));
  }
  std::reverse(body.begin(), body.end());
}

}  // namespace sil::codegen::place
