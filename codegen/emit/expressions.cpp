#include "codegen/emit/expressions.h"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/ir/arithmetic.h"

namespace sil::codegen::emit {
using namespace ir;

namespace {

constexpr int kChoice = 1;
constexpr int kSum = 7;
constexpr int kPrefix = 9;

// How tightly a binary operator binds, or 0 for any other name.
int level_of(const std::string& sign) {
  static const std::map<std::string, int> kLevels = {{"||", 2},   {"&&", 3},   {"|", 4}, {"&", 4},
                                                     {"==", 6},   {"!=", 6},   {"<", 6}, {"<=", 6},
                                                     {"+", kSum}, {"-", kSum}, {"*", 8}, {"/", 8}};
  const auto found = kLevels.find(sign);
  return found == kLevels.end() ? 0 : found->second;
}

std::string number_text(double number, Class of, bool is_typed) {
  const char* type = facts_of(of).in_c;
  if (of == Class::logical) return number != 0 ? "true" : "false";
  if (of == Class::index) return fmt::format("{:.0f}{}", number, is_typed ? "LL" : "");
  if (is_integer(of)) return fmt::format("{}({:.0f})", type, number);
  if (std::isnan(number)) return fmt::format("{}(NAN)", type);
  if (std::isinf(number)) return fmt::format("{}({}INFINITY)", type, number < 0 ? "-" : "");
  std::string text = of == Class::single ? fmt::format("{}", static_cast<float>(number))
                                         : fmt::format("{}", number);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return of == Class::single ? text + "f" : text;
}

// A GPU takes several instructions to order two numbers of 64 bits.
bool orders_small_indices(const Node& node) {
  static const std::set<std::string> kOrderings = {"min", "max", "within", "<", "<="};
  return kOrderings.contains(node.name) &&
         std::all_of(node.operands.begin(), node.operands.end(), [](const Expr& operand) {
           return operand->type == kIndex && operand->most <= INT32_MAX;
         });
}

std::string enclosed(const std::string& text, bool needs_it) {
  return needs_it ? "(" + text + ")" : text;
}

}  // namespace

std::string Speller::pointer(const Symbol& array) {
  return names.of(array) + (owned.contains(array) ? ".data()" : "");
}

std::string Speller::arguments(const Exprs& values) {
  std::vector<std::string> texts;
  for (const Expr& value : values) texts.push_back(argument(value));
  return fmt::format("{}", fmt::join(texts, ", "));
}

std::string Speller::negated(const Expr& condition) { return (*this)(negation(condition)); }

std::string Speller::spell_pointer(const Node& node) {
  std::string text = pointer(node.operands[0]->symbol);
  const bool is_written = node.name.ends_with("written");
  if (node.name.starts_with("host_")) {
    text = fmt::format("foreign.on_host(const_cast<{}*>({}), {}, {})", cpp_name(node.type), text,
                       (*this)(node.operands[2]), is_written);
  }
  return is(node.operands[1], 0) ? text : text + " + " + spell(node.operands[1], kSum + 1, false);
}

std::string Speller::spell_call(const Node& node, int level) {
  const Exprs& parts = node.operands;
  const std::string& name = node.name;
  if (name.starts_with("host_") || name.starts_with("device_")) return spell_pointer(node);
  if (name == "neg" || name == "!")
    return enclosed((name == "!" ? "!" : "-") + spell(parts[0], kPrefix + 1, true),
                    level > kPrefix);
  if (name == "?:") {
    return enclosed(fmt::format("{} ? {} : {}", spell(parts[0], kChoice + 1, false),
                                spell(parts[1], kChoice + 1, true), spell(parts[2], kChoice, true)),
                    level > kChoice);
  }
  const int own = level_of(name);
  if (!on_host_ && orders_small_indices(node)) {
    const auto narrowed = [&](const Expr& part) {
      return number_of(part) ? (*this)(part) : "int(" + (*this)(part) + ")";
    };
    const std::string left = narrowed(parts[0]);
    if (own == 0) return fmt::format("ml::{}({}, {})", name, left, narrowed(parts[1]));
    return enclosed(fmt::format("{} {} {}", left, name, narrowed(parts[1])), level > own);
  }
  if (own == 0) return fmt::format("ml::{}({})", name, arguments(parts));
  // Mixed logic and comparisons of comparisons get parentheses that C++ could do without.
  const auto side = [&](std::size_t which) {
    const bool is_chain =
        which == 0 && (own >= kSum || parts[0]->is_call(name)) && own != level_of("==");
    const int needed = is_chain              ? own
                       : own < level_of("|") ? level_of("|")
                                             : std::max(own + 1, kSum);
    return spell(parts[which], needed, which == 0 && parts[1]->op == Node::Op::constant);
  };
  const std::string left = side(0);
  return enclosed(fmt::format("{} {} {}", left, name, side(1)), level > own);
}

std::string Speller::spell(const Expr& value, int level, bool is_typed) {
  switch (value->op) {
    case Node::Op::constant: {
      const std::string text = number_text(value->number, value->type.of, is_typed);
      return enclosed(text, text.starts_with('-') && level > kSum);
    }
    case Node::Op::symbol:
      return value->symbol->kind == SymbolData::Kind::array ? pointer(value->symbol)
                                                            : names.of(value->symbol);
    case Node::Op::element: {
      const std::string place =
          fmt::format("{}[{}]", pointer(value->symbol), (*this)(offset_of(*value)));
      return on_host_ ? "call.read(&" + place + ")" : place;
    }
    case Node::Op::cast:
      return fmt::format("{}({})", cpp_name(value->type), (*this)(value->operands[0]));
    default: return spell_call(*value, level);
  }
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    const bool is_plain = c >= ' ' && c != '"' && c != '\\' && c != '?';
    literal += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return literal + '"';
}

}  // namespace sil::codegen::emit
