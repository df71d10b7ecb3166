#include "codegen/place/kernel.h"

#include <algorithm>

#include "codegen/ir/arithmetic.h"
#include "codegen/place/dependence.h"

namespace sil::codegen::place {
using namespace ir;
using enum Statement::Kind;

namespace {

// Up to this many elements are a thread's local array.
constexpr double kLargestLocal = 256;

bool is_array(const Statement& statement) {
  return statement.target && statement.target->kind == SymbolData::Kind::array;
}

void change_each(Statement& whole, const std::function<void(Statement&)>& change) {
  for (Block* block : {&whole.body, &whole.otherwise}) {
    for (Statement& part : *block) change_each(part, change);
  }
  change(whole);
}

// The most elements that each of the region's own arrays ever holds. Null where that is unknown.
std::map<Symbol, Expr, ById> room_for_arrays(const Statement& region) {
  std::map<Symbol, Expr, ById> room;
  for_each_statement(region, [&](const Statement& each) {
    if (each.kind == declare && is_array(each)) room[each.target] = constant(0, kDouble);
    if (each.kind == allocate) room[each.target] = ceiling_of(each.operands[0], region);
    if (each.kind != move || !room.contains(each.target) || is(each.operands[2], 1)) return;
    Expr& most = room[each.target];
    const Expr more = ceiling_of(each.operands[1], region);
    if (!most || !more) {
      most = nullptr;
    } else if (number_of(most) && number_of(more)) {
      most = most->number > more->number ? most : more;
    } else {
      most = call("max", kDouble, {most, more});
    }
  });
  return room;
}

// Gives each thread its arrays, and returns the host's statements for that.
Block share_out_arrays(Builder& b, Statement& region, Statement& kernel) {
  const std::map<Symbol, Expr, ById> room = room_for_arrays(region);
  Block before;
  change_each(region, [&](Statement& each) {
    if ((each.kind != declare && each.kind != allocate) || !is_array(each)) return;
    const Expr& most = room.at(each.target);
    each.kind = allocate;
    if (number_of(most).value_or(HUGE_VAL) <= kLargestLocal) {
      each.operands = {index(std::max(1.0, std::ceil(most->number)))};
      return;
    }
    const Symbol size = b.symbol({.name = each.target->name + "_room", .type = kIndex});
    const Symbol shared = b.symbol({.kind = SymbolData::Kind::array,
                                    .name = each.target->name + "_shares",
                                    .type = each.target->type});
    before.push_back({.kind = let,
                      .target = size,
                      .operands = {call("room_for", kIndex, {most})},
                      .at = each.at});
    each.operands = {refer(size), refer(shared)};
    kernel.otherwise.push_back(
        {.kind = allocate, .target = shared, .operands = {refer(size)}, .at = each.at});
  });
  return before;
}

// A jump out of the region ends it, and the host then jumps.
void defer_jumps(Builder& b, Statement& region, Block& before, Block& after) {
  const Symbols inner = declared_in(region);
  const Symbol end = b.symbol({.kind = SymbolData::Kind::label, .name = "kernel_end"});
  change_each(region, [&](Statement& each) {
    if ((each.kind != leave && each.kind != next) || inner.contains(each.target)) return;
    const Symbol jumps =
        b.symbol({.kind = SymbolData::Kind::variable, .name = "jumps", .type = kLogical});
    before.push_back({.kind = declare, .target = jumps, .operands = {truth(false)}, .at = each.at});
    after.push_back({.kind = branch, .operands = {refer(jumps)}, .body = {each}, .at = each.at});
    each = {.kind = scope,
            .target = b.symbol({.kind = SymbolData::Kind::label}),
            .body = {{.kind = assign, .target = jumps, .operands = {truth(true)}, .at = each.at},
                     {.kind = leave, .target = end, .at = each.at}},
            .at = each.at};
  });
  if (!after.empty()) region = {.kind = scope, .target = end, .body = {region}, .at = region.at};
}

// Gives one kernel its own copies of what the host would have to load.
class Sinker {
 public:
  Sinker(Builder& b, const Statement& kernel)
      : b_(b), inner_(declared_in(kernel)), at_(kernel.at) {}

  Expr rewritten(const Expr& value) {
    if (value->op == Node::Op::symbol)
      return is_sunk(value->symbol) ? copy_of(value->symbol) : value;
    Node node = *value;
    for (Expr& operand : node.operands) operand = rewritten(operand);
    return node.operands == value->operands ? value : finish(std::move(node));
  }

  Block lets;

 private:
  bool is_sunk(const Symbol& symbol) {
    if (const auto found = is_sunk_.find(symbol); found != is_sunk_.end()) return found->second;
    const Expr& definition = symbol->definition;
    if (!definition || definition->reads_variables || inner_.contains(symbol)) return false;
    bool loads = false;
    bool may_move = true;
    for_each_node(definition, [&](const Node& node) {
      if (node.op == Node::Op::element) may_move &= node.symbol->is_constant;
      loads |= node.op == Node::Op::element || (node.symbol && is_sunk(node.symbol));
    });
    return is_sunk_[symbol] = may_move && loads;
  }

  Expr copy_of(const Symbol& symbol) {
    if (!copies_.contains(symbol)) {
      const Expr definition = rewritten(symbol->definition);
      copies_[symbol] = b_.symbol({.name = symbol->name, .type = symbol->type});
      lets.push_back({.kind = let, .target = copies_[symbol], .operands = {definition}, .at = at_});
    }
    return refer(copies_[symbol]);
  }

  Builder& b_;
  Symbols inner_;
  Location at_;
  std::map<Symbol, bool, ById> is_sunk_;
  std::map<Symbol, Symbol, ById> copies_;
};

}  // namespace

std::optional<std::string> obstacle_in(const Statement& region) {
  std::optional<std::string> obstacle;
  const std::map<Symbol, Expr, ById> room = room_for_arrays(region);
  for (const auto& [array, most] : room) {
    if (!most) obstacle = "the size of an array in it is not bounded before it starts";
  }
  for_each_statement(region, [&](const Statement& each) {
    if (each.kind == move && !room.contains(each.target) && !is(each.operands[2], 1))
      obstacle = "it may change the size or class of " + each.target->name;
    if (each.kind != routine || each.side != Statement::Side::host) return;
    obstacle = each.text == "transform" ? "only the host can call cuFFT"
               : each.text == "solve"   ? "only the host can call cuSOLVER"
                                        : "only the host can call " + each.text.substr(2);
  });
  return obstacle;
}

Block launch_of(Builder& b, Statement region) {
  Statement kernel{.kind = launch, .operands = Exprs(3, constant(1, kDouble)), .at = region.at};
  for_each_statement(region, [&](const Statement& each) {
    const int axis = static_cast<int>(each.order) - static_cast<int>(Statement::Order::along_x);
    if (axis >= 0) kernel.operands[axis] = ceiling_of(each.operands[0], region);
  });
  Block host = share_out_arrays(b, region, kernel);
  Block jumps;
  defer_jumps(b, region, host, jumps);

  // The host's variables that it assigns come back through memory.
  Block results;
  const Symbols inner = declared_in(region);
  const Symbols written = written_in(region);
  kernel.body.push_back(std::move(region));
  for (const Symbol& variable : written) {
    if (variable->kind != SymbolData::Kind::variable || inner.contains(variable)) continue;
    const Symbol slot = b.symbol({.kind = SymbolData::Kind::array,
                                  .name = variable->name + "_result",
                                  .type = variable->type});
    const Expr place = element(slot, {index(0)});
    host.push_back({.kind = allocate, .target = slot, .operands = {index(1)}, .at = kernel.at});
    kernel.body.push_back({.kind = store, .operands = {place, refer(variable)}, .at = kernel.at});
    results.push_back({.kind = assign, .target = variable, .operands = {place}, .at = kernel.at});
  }
  host.push_back(std::move(kernel));
  for (Block* part : {&results, &jumps})
    std::move(part->begin(), part->end(), std::back_inserter(host));
  return host;
}

void sink_loads(Builder& b, Block& body) {
  for (Statement& statement : body) {
    if (statement.kind != launch && statement.kind != reduce) {
      sink_loads(b, statement.body);
      sink_loads(b, statement.otherwise);
      continue;
    }
    Sinker sinker(b, statement);
    for (Statement& part : statement.body) {
      change_each(part, [&](Statement& each) {
        for (Expr& operand : each.operands) operand = sinker.rewritten(operand);
      });
    }
    if (statement.kind == reduce) statement.operands[0] = sinker.rewritten(statement.operands[0]);
    statement.body.insert(statement.body.begin(), sinker.lets.begin(), sinker.lets.end());
  }
}

}  // namespace sil::codegen::place
