// The walker's parser of expressions, which evaluates as it goes.
#include <cmath>
#include <cstdlib>

#include "host/init/symbolic/walker.h"

namespace sil::init {
namespace {

// 0 for what is no binary operator.
int precedence_of(const cxx::Token& token) {
  if (token.kind != cxx::Token::Kind::punctuation) return 0;
  static const std::map<std::string_view, int> kLevels = {
      {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
      {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
      {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
  const auto found = kLevels.find(token.text);
  return found == kLevels.end() ? 0 : found->second;
}

Value literal_value(std::string text) {
  std::erase(text, '\'');
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (is_hexadecimal || text.find_first_of(".eE") == std::string::npos)
    return integer_value(std::strtoll(text.c_str(), nullptr, 0));
  Value value{.type = {.name = "float", .kind = ValueType::Kind::real}};
  const double real = std::strtod(text.c_str(), nullptr);
  if (real == std::floor(real) && real < 1e15) value.number = static_cast<std::int64_t>(real);
  return value;
}

}  // namespace

const cxx::Token& Walker::peek(std::size_t ahead) const {
  return code()[frame_.at + ahead < frame_.end ? frame_.at + ahead : code().code.size()];
}

Walker::Operand Walker::operand_in(cxx::Span span) {
  const std::size_t at = std::exchange(frame_.at, span.first);
  const std::size_t end = std::exchange(frame_.end, span.end);
  Operand result = assignment();
  // After a comma, or after something that was not understood.
  while (frame_.at < frame_.end) {
    const bool is_comma = peek() == ",";
    if (!peek().is_word()) ++frame_.at;
    result = assignment();
    if (!is_comma) result = {};
  }
  frame_.at = at;
  frame_.end = end;
  return result;
}

Value Walker::value_of_text(const std::string& text) {
  const auto [entry, is_new] = texts_.try_emplace(text);
  if (is_new) entry->second = cxx::tokenize(entry->first);
  const cxx::Tokens* outer = std::exchange(frame_.code, &entry->second);
  Value value = value_in({0, entry->second.code.size()});
  frame_.code = outer;
  return value;
}

std::vector<Value> Walker::values_in(cxx::Span list) {
  std::vector<Value> values;
  for (const cxx::Span item : code().items_of(list))
    values.push_back(is_type(item) ? Value{.type = type_in(item), .is_type = true}
                                   : value_in(item));
  return values;
}

Walker::Operand Walker::assignment() {
  const Effort effort(*this);
  Operand left = conditional();
  if (!peek().is({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})) return left;
  const std::string sign(peek().text.substr(0, peek().text.size() - 1));
  ++frame_.at;
  Value value = load(assignment());
  if (!sign.empty()) value = applied(load(left), sign, value);
  store(left, value);
  return {value};
}

Walker::Operand Walker::conditional() {
  Operand first = binary(1);
  if (peek() != "?") return first;
  const Value condition = as_condition(load(first));
  note_coverage(condition.if_true, false);
  std::array<Alternative, 2> sides;
  for (const bool holds : {true, false}) {
    ++frame_.at;
    // The side that is not taken must be parsed, but accesses nothing.
    const bool is_dead = condition.number.constant() && (condition.number != 0) != holds;
    const Goal goal = std::exchange(goal_, is_dead ? Goal::sites : goal_);
    Alternative& side = sides.at(holds ? 0 : 1);
    side.guards = run_branch(condition, holds, [&] {
                    side.value = load(assignment());
                    return true;
                  }).guards;
    side.condition = condition.number;
    goal_ = goal;
  }
  if (condition.number.constant()) return {sides.at(condition.number != 0 ? 0 : 1).value};
  return {merged(sides[0], sides[1])};
}

Walker::Operand Walker::binary(int lowest) {
  Operand left = unary();
  for (int level = 0; (level = precedence_of(peek())) >= lowest;) {
    const std::string sign(peek().text);
    ++frame_.at;
    const Value a = load(left);
    const std::size_t known = guards_.size();
    if (sign == "&&" || sign == "||") {
      const Guards& more = sign == "&&" ? a.if_true : a.if_false;
      guards_.insert(guards_.end(), more.begin(), more.end());
    }
    const Value b = load(binary(level + 1));
    guards_.resize(std::min(known, guards_.size()));
    left = {tracked(applied(a, sign, b))};
  }
  return left;
}

Walker::Operand Walker::unary() {
  const Effort effort(*this);
  const cxx::Token& token = peek();
  const cxx::Span inside = code().inside(frame_.at);
  const cxx::Token& next = code()[inside.end + 1];
  const bool casts_to_unknown_type = inside.end == inside.first + 1 &&
                                     inside.end + 1 < frame_.end &&
                                     (next.is_word() || next.kind == cxx::Token::Kind::number);
  if (token == "(" && (is_type(inside) || casts_to_unknown_type)) {
    const ValueType type = type_in(inside);
    frame_.at = inside.end + 1;
    return {converted(load(unary()), type)};
  }
  if (token == "sizeof" && peek(1) == "(") {
    const cxx::Span operand = code().inside(frame_.at + 1);
    frame_.at = operand.end + 1;
    ValueType type = is_type(operand) ? type_in(operand) : operand_in(operand).value.type;
    ++type.pointers;
    return {integer_value(type.stride())};
  }
  if (token == "new") {
    const std::size_t open = code().find({frame_.at, frame_.end}, {"[", "(", ","});
    const ValueType type = type_in({frame_.at + 1, open});
    const Polynomial count = code()[open] == "[" ? value_in(code().inside(open)).number : 1;
    frame_.at = code().find({frame_.at, frame_.end}, {","});
    return {new_array("", type, count * type.bytes)};
  }
  if (!token.is({"-", "+", "!", "~", "*", "&", "++", "--"})) return postfix();
  ++frame_.at;
  const Operand operand = unary();
  if (token == "&") {
    if (operand.address) return {*operand.address};
    return {{.type = {.pointers = 1}, .target = operand.place, .name = operand.value.name}};
  }
  Value value = load(operand);
  if (token == "*") return element_of(value, integer_value(0));
  if (token == "!") {
    value = as_condition(value);
    value.number = negation(value.number);
    value.type = integer_value({}).type;
    std::swap(value.if_true, value.if_false);
  } else if (token.is({"-", "~"})) {
    value.number = (token == "~" ? -1 : 0) - value.number;
  } else if (token != "+") {
    value = applied(value, std::string(1, token.text[0]), integer_value(1));
    store(operand, value);
  }
  return {value};
}

Walker::Operand Walker::postfix() {
  const std::size_t first = frame_.at;
  Operand operand = primary();
  while (true) {
    const Effort effort(*this);
    const cxx::Token& token = peek();
    const std::size_t at = frame_.at;
    if (token == "[") {
      // An array within a struct is part of the element.
      const bool is_inner = operand.address && operand.value.type.pointers > 0;
      const Value pointer = is_inner ? Value() : load(operand);
      const Value index = value_in(code().inside(at));
      if (!is_inner) operand = element_of(pointer, index);
      frame_.at = code().after(at);
    } else if (token == "(" || (token == "{" && operand.value.is_type)) {
      operand = call(operand.value, at);
      frame_.at = code().after(at);
    } else if (token == "<<<" || (token == "<<" && peek(1) == "<")) {
      launch(operand.value);
      return {};
    } else if (token.is({".", "->"})) {
      if (token == "->") operand = element_of(load(operand), integer_value(0));
      frame_.at += peek(1) == "template" ? 2 : 1;
      const std::string field(peek().text);
      const std::size_t open = code().template_end(frame_.at + 1) + 1;
      frame_.at = open > frame_.at + 2 && code()[open] == "(" ? open : frame_.at + 1;
      operand = peek() == "(" ? Operand{method_call(operand, field, frame_.at)}
                              : member_of(std::move(operand), field);
      if (peek() == "(") frame_.at = code().after(frame_.at);
    } else if (token.is({"++", "--"})) {
      const Value old = load(operand);
      store(operand, applied(old, std::string(1, token.text[0]), integer_value(1)));
      operand = {old};
      ++frame_.at;
    } else {
      break;
    }
  }
  // The same spelling, such as x.size(0), is taken to give the same number.
  Value& value = operand.value;
  if (goal_ == Goal::sites && !value.number.is_known() && value.fields.empty() && !value.is_type &&
      value.type.pointers == 0 && frame_.at > first) {
    Polynomial& known = symbols_[code().spelling({first, frame_.at})];
    const cxx::Token& last = code()[frame_.at - 1];
    if (!known.is_known()) known = new_symbol(std::string(last.is_word() ? last.text : ""));
    value.number = known;
    // The struct carries it along from here on.
    if (Value* field = operand.place ? find(*operand.place) : nullptr) *field = value;
  }
  return operand;
}

Walker::Operand Walker::primary() {
  const cxx::Token& token = peek();
  const std::size_t at = frame_.at;
  if (token.is_word() || token == "::") return name_at_cursor();
  if (token.is({"", ",", ":"})) return {};
  frame_.at = code().after(at);
  if (token.kind == cxx::Token::Kind::number)
    return {tracked(literal_value(std::string(token.text)))};
  if (token == "(") return operand_in(code().inside(at));
  if (token == "{") return {{.items = values_in(code().inside(at))}};
  if (token == "[") {
    // A lambda is run where it is written, as the macros that dispatch on a type do.
    const std::size_t body = code().find({frame_.at, frame_.end}, {"{"});
    const std::size_t results = frame_.results.size();
    if (body < frame_.end)
      run_branch({}, true, [&] { return run_statements(code().inside(body)); });
    frame_.results.resize(results);
    frame_.at = code().after(body);
  }
  return {};
}

Walker::Operand Walker::name_at_cursor() {
  if (peek().is({"::", "typename"})) ++frame_.at;
  std::string scope;
  std::vector<Value> scope_arguments;
  Value value{.name = std::string(peek().text)};
  std::optional<std::size_t> slot = slot_of(value.name);
  for (++frame_.at;; frame_.at += 2) {
    const bool is_variable = slot && !variables_[*slot].value.is_type;
    if (peek() == "<" && !is_variable && code().template_end(frame_.at) != frame_.at) {
      value.template_arguments = values_in(code().inside(frame_.at));
      frame_.at = code().after(frame_.at);
    }
    if (peek() != "::") break;
    scope = std::exchange(value.name, peek(1).text);
    scope_arguments = std::exchange(value.template_arguments, {});
    slot.reset();
  }
  if (slot) {
    const Variable& found = variables_[*slot];
    Operand operand = found.referent.value_or(Operand{found.value, Place{*slot, {}}});
    if (const Value* now = operand.place ? find(*operand.place) : nullptr) operand.value = *now;
    return operand;
  }
  if (std::optional<Value> built_in = built_in_variable(value.name)) return {*built_in};
  if (peek().is({"(", "{"}) && is_type_name(value.name))
    return {{.type = type_of({.type = value.name}), .is_type = true}};
  Value constant = constant_named(scope, value.name, scope_arguments);
  constant.name = value.name;
  return {constant.number.is_known() || !constant.fields.empty() ? constant : value};
}

Walker::Operand Walker::member_of(Operand object, const std::string& field) {
  if (object.place) object.place->fields.push_back(field);
  const auto known = object.value.fields.find(field);
  if (device_ && object.value.name == "threadIdx" && field.size() == 1 && field >= "x" &&
      field <= "z")
    trace_.uses_thread.at(field[0] - 'x') = true;
  if (device_ && object.value.name == "blockIdx" && field.size() == 1 && field >= "x" &&
      field <= "z")
    trace_.uses_block.at(field[0] - 'x') = true;
  object.value = known != object.value.fields.end()
                     ? Value(known->second)
                     : Value{.type = field_type(object.value.type, field)};
  return object;
}

Walker::Operand Walker::element_of(const Value& pointer, const Value& index) {
  if (pointer.target) {
    const Value* value = find(*pointer.target);
    return value != nullptr ? Operand{*value, pointer.target} : Operand();
  }
  if (pointer.type.pointers == 0) return {};
  Value address = applied(pointer, "+", index);
  if (!address.type.extents.empty()) {
    address.type.extents.erase(address.type.extents.begin());
    return {address};
  }
  Value element{.type = address.type};
  --element.type.pointers;
  return {element, {}, address};
}

}  // namespace sil::init
