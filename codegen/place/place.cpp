#include "codegen/place/place.h"

#include <algorithm>
#include <utility>

#include "codegen/ir/polynomial.h"
#include "codegen/place/dependence.h"
#include "codegen/place/fills.h"
#include "codegen/place/kernel.h"
#include "codegen/place/prune.h"

namespace sil::codegen::place {
using namespace ir;
using enum Statement::Kind;
using Order = Statement::Order;

namespace {

// Work with no more iterations than this is not worth a kernel of its own.
constexpr double kFewIterations = 32;

bool is_few(const Expr& count) { return number_of(count).value_or(HUGE_VAL) <= kFewIterations; }

bool is_users(const Statement& statement) {
  return statement.kind == loop && (!statement.text.empty() || statement.operands.empty());
}

bool is_wide(const Statement& statement) {
  if (statement.kind == loop)
    return statement.order == Order::any && !is_few(statement.operands[0]);
  if (statement.kind == reduce) {
    return std::any_of(statement.operands.begin() + 1, statement.operands.begin() + 4,
                       [](const Expr& counter) { return !is_few(counter->symbol->count); });
  }
  return statement.kind == routine && statement.side == Statement::Side::either &&
         std::any_of(statement.operands.begin(), statement.operands.end(), [](const Expr& operand) {
           return operand->name.starts_with("device_") && !is_few(operand->operands[2]);
         });
}

bool holds_wide_work(const Statement& whole) {
  return any_statement(whole,
                       [&](const Statement& each) { return &each != &whole && is_wide(each); });
}

bool needs_device(const Statement& whole) {
  return any_statement(whole, [](const Statement& each) {
    return each.kind == routine || each.kind == move || each.kind == reduce ||
           std::any_of(each.operands.begin(), each.operands.end(),
                       [](const Expr& operand) { return operand->reads_memory; });
  });
}

// The one loop in `outer` whose iterations other threads may share, if all else there is harmless
// to repeat in each of them.
Statement* shareable_loop_in(Statement& outer, const Statement& region) {
  if (outer.body.empty()) return nullptr;
  Statement& inner = outer.body.back();
  if (inner.kind != loop || inner.order != Order::any || !ceiling_of(inner.operands[0], region))
    return nullptr;
  const Symbols written = written_in(region);
  const auto is_harmless = [&](const Statement& each) {
    const Symbols used = free_in(each);
    return (each.kind == let || each.kind == check || each.kind == soft_check) &&
           std::none_of(used.begin(), used.end(),
                        [&](const Symbol& one) { return written.contains(one); });
  };
  return std::all_of(outer.body.begin(), outer.body.end() - 1, is_harmless) ? &inner : nullptr;
}

// How many accesses step along a column as the loop counts.
std::size_t steps_along_columns(const Statement& counted) {
  std::size_t steps = 0;
  const auto is_counter = [&](const Symbol& symbol) { return symbol == counted.target; };
  for_each_statement(counted, [&](const Statement& each) {
    for (const Expr& operand : each.operands) {
      for_each_node(operand, [&](const Node& node) {
        if (node.op != Node::Op::element) return;
        const Polynomial row = polynomial_of(node.operands[0], Reach::reals);
        for (const auto& [atoms, coefficient] : row.terms)
          steps += atoms.size() == 1 && is_counter(atoms[0]->symbol) ? 1 : 0;
      });
    }
  });
  return steps;
}

class Placer {
 public:
  explicit Placer(Builder& b) : b_(b) {}

  void analyse(Block& block) {
    for (Statement& statement : block) {
      analyse(statement.body);
      analyse(statement.otherwise);
      if (statement.kind != loop || statement.order != Order::unknown) continue;
      const std::optional<std::string> dependence = dependence_in(statement);
      statement.order = dependence ? Order::sequential : Order::any;
      if (dependence) reasons_[statement.target] = *dependence;
    }
  }

  void place_on_host(Block& block) {
    Block old = std::exchange(block, {});
    const auto launch_now = [&](Statement region) {
      for (Statement& each : launch_of(b_, std::move(region))) block.push_back(std::move(each));
    };
    const auto is_for_one_thread = [](const Statement& each) {
      return each.kind == store || (each.kind == routine && each.side == Statement::Side::device);
    };
    for (auto each = old.begin(); each != old.end(); ++each) {
      if (is_for_one_thread(*each)) {
        const auto end = std::find_if_not(each, old.end(), is_for_one_thread);
        launch_now({.kind = scope,
                    .target = b_.symbol({.kind = SymbolData::Kind::label}),
                    .body = {each, end},
                    .at = each->at});
        each = end - 1;
      } else if (each->kind == loop && becomes_kernel(*each)) {
        launch_now(std::move(*each));
      } else {
        if (each->kind != reduce) place_on_host(each->body);
        place_on_host(each->otherwise);
        block.push_back(std::move(*each));
      }
    }
  }

  std::vector<Decision> decisions;

 private:
  void decide(const Statement& users, const std::string& outcome) {
    if (!is_users(users)) return;
    std::string text = (users.text.empty() ? "while" : "for " + users.text) + ": " + outcome;
    if (const auto reason = reasons_.find(users.target); reason != reasons_.end())
      text += ", since " + reason->second;
    const auto says_it = [&](const Decision& known) {
      return known.at.line == users.at.line && *known.at.file == *users.at.file &&
             known.text == text;
    };
    if (std::none_of(decisions.begin(), decisions.end(), says_it))
      decisions.push_back({users.at, text});
  }

  bool stays_on_host(Statement& outer, const std::optional<std::string>& reason) {
    if (reason) reasons_.try_emplace(outer.target, *reason);
    decide(outer, "in order, on the host");
    return false;
  }

  bool becomes_kernel(Statement& outer) {
    if (!needs_device(outer)) return stays_on_host(outer, "it touches no array");
    if (const auto obstacle = obstacle_in(outer)) return stays_on_host(outer, obstacle);
    std::vector<Statement*> shared;
    for (Statement* next = outer.order == Order::any ? &outer : nullptr;
         next != nullptr && shared.size() < 3; next = shareable_loop_in(*next, outer)) {
      shared.push_back(next);
    }
    const bool are_few = std::all_of(shared.begin(), shared.end(), [](const Statement* each) {
      return is_few(each->operands[0]);
    });
    if (are_few && holds_wide_work(outer))
      return stays_on_host(outer, "it has few iterations, and each has more work to share out");

    // Neighbouring threads should touch neighbouring elements.
    std::reverse(shared.begin(), shared.end());
    std::stable_sort(shared.begin(), shared.end(),
                     [](const Statement* one, const Statement* other) {
                       return steps_along_columns(*one) > steps_along_columns(*other);
                     });
    for (std::size_t axis = 0; axis < shared.size(); ++axis)
      shared[axis]->order = std::array{Order::along_x, Order::along_y, Order::along_z}.at(axis);
    for_each_statement(outer, [&](const Statement& each) {
      if (each.order >= Order::along_x)
        return decide(each, "a kernel, whose threads share its iterations");
      if (each.order == Order::any) reasons_[each.target] = "the loop around it is the kernel";
      decide(each, shared.empty() ? "in order, in a kernel of one thread"
                                  : "in order, within each thread");
    });
    return true;
  }

  Builder& b_;
  // Why a loop is not a kernel, by its counter or label.
  std::map<Symbol, std::string, ById> reasons_;
};

}  // namespace

std::vector<Decision> place(Builder& b, Block& body) {
  prune(body);
  absorb_fills(body);
  prune(body);
  Placer placer(b);
  placer.analyse(body);
  placer.place_on_host(body);
  sink_loads(b, body);
  prune(body);
  add_releases(body);
  return placer.decisions;
}

}  // namespace sil::codegen::place
