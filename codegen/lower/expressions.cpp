#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "codegen/lower/arrays.h"
#include "codegen/lower/builtins.h"
#include "codegen/lower/frame.h"
#include "codegen/lower/indexing.h"
#include "codegen/lower/operators.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;
using Kind = syntax::Expression::Kind;

namespace {

Expr literal(const Builder& b, std::string text) {
  if (text.starts_with("0x") || text.starts_with("0X")) {
    // Its digits decide its class.
    const std::size_t digits = text.size() - 2;
    if (digits > 8) b.refuse_construct("64-bit integers", "Write it as a double.");
    return constant(std::strtod(text.c_str(), nullptr), {digits <= 2   ? Class::uint8
                                                         : digits <= 4 ? Class::uint16
                                                                       : Class::uint32});
  }
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == 'd' || c == 'D'; }, 'e');
  const Expr number = constant(std::strtod(text.c_str(), nullptr), kDouble);
  const bool is_imaginary = std::isalpha(static_cast<unsigned char>(text.back())) != 0;
  return is_imaginary ? call("complex", {Class::float64, true}, {constant(0, kDouble), number})
                      : number;
}

std::string text_of(const syntax::Expression& expression) {
  std::string text = fmt::format("{}{}(", static_cast<int>(expression.kind), expression.text);
  for (const syntax::Expression& part : expression.parts) text += text_of(part);
  return text + ")";
}

// Then its text alone does not say what it is.
bool has_own_end(const syntax::Expression& expression, const Workspace& workspace) {
  if (expression.kind == Kind::apply && workspace.find(expression.root()) != nullptr) return false;
  return expression.kind == Kind::end ||
         std::any_of(expression.parts.begin(), expression.parts.end(),
                     [&](const syntax::Expression& part) { return has_own_end(part, workspace); });
}

// It has elements, and none is 0.
Expr is_all_true(Builder& b, const Value& value) {
  const Value truths = converted(b, plain(b, value), kLogical);
  if (truths->is_scalar()) return truths->scalar();
  const Value column = reshaped(b, truths, shape_of(truths->count(), index(1)));
  return both(less(index(0), truths->count()),
              builtins().at("all")({b, "all", {column}})[0]->scalar());
}

}  // namespace

Value Frame::evaluate(const Expression& expression, const Expr& end) {
  const auto evaluate_all = [&](const std::vector<Expression>& parts) {
    Values values;
    for (const Expression& part : parts) values.push_back(evaluate(part, end));
    b_.at = expression.at;
    return values;
  };
  b_.at = expression.at;
  switch (expression.kind) {
    case Kind::number: return scalar(b_, literal(b_, expression.text));
    case Kind::text: return share({.kind = Array::Kind::text, .text = expression.text});
    case Kind::colon: return share({.kind = Array::Kind::colon});
    case Kind::handle:
      if (shared_.program.find(expression.text, expression.at) != nullptr)
        b_.refuse_construct("a handle of the function " + expression.text, "Call it by its name.");
      return share({.kind = Array::Kind::handle, .text = expression.text});
    case Kind::end:
      if (!end) b_.refuse("`end` is not within a variable's subscripts here");
      return whole_scalar(b_, end);
    case Kind::name:
    case Kind::apply: return results_of(expression, 1, end)[0];
    case Kind::operation:
      if (expression.text == "&&" || expression.text == "||")
        return scalar(b_, holds(expression, end, false));
      return operate(b_, expression.text, evaluate_all(expression.parts));
    case Kind::matrix: {
      std::vector<Values> rows;
      rows.reserve(expression.parts.size());
      for (const Expression& row : expression.parts) rows.push_back(evaluate_all(row.parts));
      return matrix(b_, rows);
    }
    default: b_.refuse("a lone `~` can only stand for a result that is ignored");
  }
}

Value Frame::variable(const Expression& reference) {
  Value value = workspace_.read(b_, reference.root());
  const std::string& path = reference.text;
  for (std::size_t dot = path.find('.'); dot != std::string::npos;) {
    const std::size_t next = path.find('.', dot + 1);
    const auto field = value->fields.find(path.substr(dot + 1, next - dot - 1));
    if (field == value->fields.end()) b_.refuse("there is no field " + path.substr(0, next));
    value = field->second;
    dot = next;
  }
  return value;
}

Values Frame::subscripts_of(const Expression& reference, const Shape& shape) {
  Values subscripts;
  for (const Expression& part : reference.parts) {
    const Expr end = extent_of(shape, subscripts.size(), reference.parts.size());
    Value value = evaluate(part, end);
    if (value->type == kLogical && !has_own_end(part, workspace_))
      value = masks_.try_emplace(text_of(part), value).first->second;
    subscripts.push_back(value);
  }
  b_.at = reference.at;
  return subscripts;
}

Values Frame::results_of(const Expression& expression, std::size_t count, const Expr& end) {
  const std::string& name = expression.text;
  const bool is_reference = expression.kind == Kind::name || expression.kind == Kind::apply;
  b_.at = expression.at;
  Values results;
  if (!is_reference) {
    results = {evaluate(expression, end)};
  } else if (const auto done = restarted_.find(&expression); done != restarted_.end()) {
    for (const std::string& each : done->second) results.push_back(workspace_.read(b_, each));
  } else if (workspace_.find(expression.root()) != nullptr) {
    const Value whole = variable(expression);
    results = {read_part(b_, name, whole, subscripts_of(expression, whole->shape))};
  } else {
    const Program::Definition* callee = shared_.program.find(name, expression.at);
    const auto builtin = builtins().find(name);
    if (callee == nullptr && builtin == builtins().end()) {
      if (name.starts_with("coder."))
        b_.refuse(name + " is out of place", "Write coder.ceval(...) or x = coder.ceval(...).");
      b_.refuse(expression.root() + " is used before it is assigned");
    }
    Values arguments;
    for (const Expression& part : expression.parts) arguments.push_back(evaluate(part, end));
    b_.at = expression.at;
    results = callee != nullptr
                  ? call_user(expression, *callee, arguments, count)
                  : builtin->second({b_, name, arguments, std::max<std::size_t>(count, 1)});
  }
  if (results.size() < count) {
    b_.refuse_construct(
        fmt::format("{} results of {}", count, is_reference ? name : "an expression"),
        fmt::format("It has {}.", results.size()));
  }
  return results;
}

Values Frame::call_user(const Expression& call, const Program::Definition& callee,
                        const Values& arguments, std::size_t count) {
  const Workspace left = Frame::call(shared_, callee, arguments, workspace_.all_read());
  const std::vector<std::string>& outputs = callee.function.outputs;
  count = std::min(count, outputs.size());
  bool has_doubt = false;
  for (std::size_t i = 0; i < count; ++i) {
    const Variable* output = left.find(outputs[i]);
    if (output == nullptr)
      b_.refuse(callee.function.name + " never assigns its output " + outputs[i]);
    has_doubt |= output->alternatives.size() > 1;
  }
  Values results;
  Restart restart{&call};
  for (std::size_t i = 0; i < count; ++i) {
    results.push_back(left.read(b_, outputs[i]));
    if (!has_doubt) continue;
    restart.names.push_back(fmt::format("{} {} {}", outputs[i], b_.mark(), i));
    Variable& kept = workspace_.variables[restart.names.back()] = *left.find(outputs[i]);
    kept.owns = false;
  }
  if (has_doubt) throw std::move(restart);
  return results;
}

bool Frame::is_scalar(const Expression& expression, const Expr& end) {
  const Workspace before = workspace_;
  bool found = true;
  b_.nested([&] {
    for_each_class(syntax::read_by(expression), [&] {
      masks_.clear();
      found &= evaluate(expression, end)->is_scalar();
    });
  });
  masks_.clear();
  workspace_ = before;
  return found;
}

Expr Frame::holds(const Expression& expression, const Expr& end, bool is_condition) {
  const std::string sign = expression.kind == Kind::operation ? expression.text : "";
  const auto second = [&] {
    return holds(expression.parts[1], end, is_condition && sign.size() == 1);
  };
  if (sign == "&&" || sign == "||")
    return short_circuit(holds(expression.parts[0], end, false), sign == "&&", second);

  const auto compute = [&] {
    if (is_condition && (sign == "&" || sign == "|") && is_scalar(expression.parts[0], end))
      return short_circuit(holds(expression.parts[0], end, true), sign == "&", second);
    return is_all_true(b_, evaluate(expression, end));
  };
  const Symbol verdict = b_.variable("holds", truth(false));
  const unsigned splits = open_splits_;
  Expr result;
  for_each_class(syntax::read_by(expression), [&] {
    const std::map<std::string, Value> masks = std::exchange(masks_, {});
    const Expr found = compute();
    masks_ = masks;
    if (open_splits_ == splits) {
      result = found;
    } else {
      b_.assign(verdict, found);
    }
  });
  return result ? result : b_.let("holds", refer(verdict));
}

Expr Frame::short_circuit(const Expr& first, bool is_and, const std::function<Expr()>& second) {
  if (number_of(first)) return is(first, 0) == is_and ? first : second();
  Expr rest;
  // Nothing that is computed in there may be used after it.
  const Workspace before = workspace_;
  Block block = b_.nested([&] { rest = second(); });
  workspace_ = before;
  const auto is_harmless = [](const Statement& each) {
    return each.kind == Statement::Kind::declare ||
           (each.kind == Statement::Kind::let && each.operands[0]->is_pure());
  };
  if (std::all_of(block.begin(), block.end(), is_harmless)) {
    b_.append(std::move(block));
    return is_and ? both(first, rest) : either(first, rest);
  }
  const Symbol verdict = b_.variable("holds", first);
  block.push_back(
      {.kind = Statement::Kind::assign, .target = verdict, .operands = {rest}, .at = b_.at});
  b_.add({.kind = Statement::Kind::branch,
          .operands = {is_and ? refer(verdict) : negation(refer(verdict))},
          .body = std::move(block)});
  return b_.let("holds", refer(verdict));
}

}  // namespace sil::codegen::lower
