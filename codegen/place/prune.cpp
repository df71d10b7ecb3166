#include "codegen/place/prune.h"

#include <algorithm>
#include <utility>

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

}  // namespace

void prune(Block& body) { Pruner().run(body); }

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
