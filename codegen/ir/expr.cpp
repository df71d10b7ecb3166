#include "codegen/ir/expr.h"

#include <fmt/core.h>

#include "codegen/ir/arithmetic.h"

namespace sil::codegen::ir {
namespace {
using Op = Node::Op;

constexpr double kLargestExact = 0x1p53;
// No loop gets further in practice.
constexpr double kMostIterations = 0x1p44;
// Definitions that use each other twice would otherwise grow without bound.
constexpr std::size_t kLongestHoisted = 4000;

double magnitude_of(const Node& node) {
  const auto most = [&](std::size_t operand) { return node.operands[operand]->most; };
  if (node.op == Op::constant) return std::abs(node.number);
  if (node.op == Op::symbol) {
    const SymbolData& symbol = *node.symbol;
    if (symbol.is_size) return kMostElements;
    if (symbol.count) return std::min(symbol.count->most, kMostIterations);
    if (symbol.definition) return symbol.definition->most;
  }
  if (node.op == Op::cast) {
    const ClassFacts& from = facts_of(node.operands[0]->type.of);
    return std::max(-from.lowest, from.highest);
  }
  if (node.name == "+" || node.name == "-") return most(0) + most(1);
  if (node.name == "*") return most(0) * most(1);
  if (node.name == "neg" || node.name == "abs" || node.name == "floor_div") return most(0);
  if (node.name == "min" || node.name == "max" || node.name == "mod" || node.name == "rem")
    return std::max(most(0), most(1));
  if (node.name == "&" || node.name == "|") return 2 * std::max(most(0), most(1));
  if (node.name == "sign") return 1;
  if (node.name == "?:") return std::max(most(1), most(2));
  if (node.name == "broadcast") return std::max(most(0), most(1));
  return facts_of(Class::index).highest;
}

}  // namespace

Expr finish(Node node) {
  node.key = fmt::format("{}{}{}", static_cast<int>(node.type.of), node.type.is_complex ? "c" : "r",
                         node.name);
  if (node.op == Op::constant) node.key += fmt::format("={}", node.number);
  node.rank = 0;
  node.reads_memory = node.op == Op::element;
  node.reads_variables = false;
  if (node.symbol) {
    node.key += fmt::format("#{}", node.symbol->id);
    node.rank = node.symbol->id;
    node.reads_variables = node.symbol->kind == SymbolData::Kind::variable;
  }
  for (const Expr& operand : node.operands) {
    node.key += "(" + operand->key + ")";
    node.rank = std::max(node.rank, operand->rank);
    node.reads_memory |= operand->reads_memory;
    node.reads_variables |= operand->reads_variables;
  }
  if (node.type == kIndex) node.most = magnitude_of(node);
  node.expanded[0] = node.expanded[1] = nullptr;
  return std::make_shared<const Node>(std::move(node));
}

Expr constant(double number, Type type) {
  if (type.is_complex)
    return call("complex", type, {constant(number, type.real()), constant(0, type.real())});
  if (type.of == Class::single) number = static_cast<float>(number);
  // An integer has no -0.
  if (!is_float(type.of)) number += 0.0;
  return finish({.op = Op::constant, .type = type, .number = number});
}

Expr refer(const Symbol& symbol) {
  return finish({.op = Op::symbol, .type = symbol->type, .symbol = symbol});
}

Expr element(const Symbol& array, Exprs place) {
  return finish(
      {.op = Op::element, .type = array->type, .symbol = array, .operands = std::move(place)});
}

Expr cast(const Expr& value, Type type) {
  if (value->type == type) return value;
  if (value->op == Op::constant) return constant(value->number, type);
  Node node{.op = Op::cast, .type = type, .operands = {value}};
  if (type == kDouble || is_integer(type.of)) node.whole = whole_of(value);
  return finish(std::move(node));
}

Expr call(const std::string& name, Type type, Exprs operands) {
  return finish({.op = Op::call, .type = type, .name = name, .operands = std::move(operands)});
}

std::optional<double> number_of(const Expr& value) {
  return value->op == Op::constant ? std::optional(value->number) : std::nullopt;
}

Expr whole_of(const Expr& value) {
  if (value->type == kIndex) return value;
  if (value->whole) return value->whole;
  if (value->op == Op::constant) {
    const double number = value->number;
    return number == std::trunc(number) && std::abs(number) < kLargestExact ? index(number)
                                                                            : nullptr;
  }
  return is_float(value->type.of) ? nullptr : cast(value, kIndex);
}

Expr exact_whole_of(const Expr& value) {
  const Expr whole = whole_of(value);
  return whole && whole->most < kLargestExact ? whole : nullptr;
}

Expr with_whole(const Expr& value, Expr whole) {
  if (!whole || value->op == Op::constant || value->type == kIndex) return value;
  if (number_of(whole).value_or(0) != 0) return constant(whole->number, value->type);
  Node node = *value;
  node.whole = std::move(whole);
  return finish(std::move(node));
}

Expr offset_of(const Node& element) {
  const Exprs& place = element.operands;
  if (place.size() == 1) return place[0];
  return add(place[0], multiply(add(place[1], multiply(place[2], place[4])), place[3]));
}

Expr resolved(const Expr& value) {
  if (value->op != Op::symbol) return value;
  const Expr& definition = value->symbol->definition;
  return definition && definition->is_pure() ? resolved(definition) : value;
}

void for_each_node(const Expr& value, const std::function<void(const Node&)>& visit) {
  visit(*value);
  for (const Expr& operand : value->operands) for_each_node(operand, visit);
}

Expr hoisted(const Expr& value, const SymbolTest& is_inner) {
  if (value->op == Op::element) return nullptr;
  if (value->op == Op::symbol) {
    if (!is_inner(value->symbol)) return value;
    return resolved(value) == value ? nullptr : hoisted(value->symbol->definition, is_inner);
  }
  Node node = *value;
  node.whole = nullptr;
  for (Expr& operand : node.operands) {
    operand = hoisted(operand, is_inner);
    if (!operand || operand->key.size() > kLongestHoisted) return nullptr;
  }
  return finish(std::move(node));
}

}  // namespace sil::codegen::ir
