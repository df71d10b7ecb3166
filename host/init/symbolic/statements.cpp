// The walker's statements and branches.
#include <algorithm>

#include "host/init/symbolic/walker.h"

namespace sil::init {
namespace {

bool reads_data(const Guard& guard) {
  bool found = false;
  for_each_atom(guard.part + guard.limit * 2, [&](const Factor& atom) {
    if (atom->kind != Atom::Kind::variable) return;
    for (const std::string& name : atom->operands[0].symbols())
      found |= is_open_limit(name) && std::isdigit(static_cast<unsigned char>(name[1])) == 0;
  });
  return found;
}

}  // namespace

std::size_t Walker::statement_end(std::size_t at, unsigned depth) const {
  constexpr unsigned kDeepest = 100;
  const cxx::Token& token = code()[at];
  if (token == "{" || depth > kDeepest) return code().after(at);
  const std::size_t open = at + (code()[at + 1] == "constexpr" ? 2 : 1);
  const std::size_t body = code().after(open);
  if (token == "if") {
    const std::size_t end = statement_end(body, depth + 1);
    return code()[end] == "else" ? statement_end(end + 1, depth + 1) : end;
  }
  if (token == "do") at = statement_end(at + 1, depth + 1);
  if (token == "try") return statement_end(at + 1, depth + 1);
  if (token == "case" || (token.is_word() && code()[at + 1] == ":"))
    return code().find({at, code().code.size()}, {":"}) + 1;
  // A macro from a missing header may be a loop, or lack its semicolon.
  const bool has_head = token.is_word() && code()[open] == "(" && token != "return";
  if (has_head && (token.is({"for", "while", "switch"}) || code()[body] == "{"))
    return statement_end(body, depth + 1);
  if (has_head && code()[body].is_word() && !cxx::owns_parentheses(token)) return body;
  return code().find({at, code().code.size()}, {";"}) + 1;
}

bool Walker::run_statements(cxx::Span span) {
  const std::size_t outer = variables_.size();
  bool goes_on = true;
  while (span.first < span.end && goes_on) {
    const std::size_t end = std::min(statement_end(span.first), span.end);
    goes_on = run_statement({span.first, end});
    span.first = end;
  }
  variables_.resize(outer);
  return goes_on;
}

bool Walker::run_statement(cxx::Span span) {
  const Effort effort(*this);
  if (span.first >= span.end) return true;
  const cxx::Token& token = code()[span.first];
  const std::size_t open = span.first + 1;
  const cxx::Span body{code().after(open), span.end};
  const cxx::Span plain{span.first, span.end - (code()[span.end - 1] == ";" ? 1 : 0)};
  if (token == "{") return run_statements(code().inside(span.first));
  if (token == "try") return run_statement({open, span.end});
  if (token == "if") return run_if(span);
  if (token.is({"break", "continue", "goto", "throw", "exit", "abort"})) return false;
  if (token.is({"static_assert", "catch"}) || code()[span.end - 1] == ":") return true;
  if (token == "return") {
    Alternative result{value_in({open, plain.end}), guards_, 1};
    for (std::size_t i = frame_.first_condition; i < conditions_.size(); ++i)
      result.condition = comparison(result.condition, "&&", conditions_[i]);
    frame_.results.push_back(std::move(result));
    return false;
  }
  if (token == "for") {
    run_for(open, body);
  } else if (token == "while") {
    run_loop(code().inside(open), {}, body);
  } else if (token == "do") {
    const std::size_t end = statement_end(open);
    if (code()[end + 2].is({"0", "false"})) {
      run_statement({open, end});
    } else {
      run_loop(code().inside(end + 1), {}, {open, end});
    }
  } else if (token.is({"asm", "__asm__"})) {
    run_assembly(code().inside(code().find(span, {"("})));
  } else if (token == "switch") {
    run_switch(open);
  } else if (token == "using") {
    if (code()[open + 1] == "=")
      variables_.push_back({std::string(code()[open].text),
                            {.type = type_in({open + 2, plain.end}), .is_type = true}});
  } else if (code()[open] == "(" && code()[body.first] == "{" && body.first < span.end) {
    run_loop_macro(open, body);
  } else if (is_declaration(plain)) {
    run_declaration(plain);
  } else {
    operand_in(plain);
  }
  return true;
}

bool Walker::run_if(cxx::Span span) {
  const std::size_t open = span.first + (code()[span.first + 1] == "constexpr" ? 2 : 1);
  const Value condition = as_condition(value_in(code().inside(open)));
  const cxx::Span taken{code().after(open), std::min(statement_end(code().after(open)), span.end)};
  const cxx::Span other{taken.end + 1, span.end};
  if (condition.number.constant()) return run_statements(condition.number != 0 ? taken : other);
  std::vector<bool> written;
  written.reserve(trace_.arrays.size());
  for (const TracedArray& array : trace_.arrays) written.push_back(array.is_written);
  steps_left_ -= std::ssize(written) / 16;
  const Branch first = run_branch(condition, true, [&] { return run_statements(taken); });
  for (std::size_t i = 0; i < written.size(); ++i)
    written[i] = std::exchange(trace_.arrays[i].is_written, written[i]);
  const Branch second = run_branch(condition, false, [&] { return run_statements(other); });
  // A test of an index shares the work out, but one of the data may leave an element unwritten.
  const auto is_on_index = [](const Guard& guard) { return !reads_data(guard); };
  const bool shares_out = std::ranges::any_of(condition.if_true, is_on_index) ||
                          std::ranges::any_of(condition.if_false, is_on_index) || !device_ ||
                          condition.number.is_uniform();
  for (std::size_t i = 0; i < written.size(); ++i) {
    bool& is_written = trace_.arrays[i].is_written;
    is_written = shares_out || !first.goes_on ? is_written || written[i] : is_written && written[i];
  }
  note_coverage(first.goes_on ? condition.if_true : condition.if_false, false);
  return join(condition, first, second);
}

void Walker::run_switch(std::size_t open) {
  const Value subject = value_in(code().inside(open));
  const cxx::Span body = code().inside(code().after(open));
  std::optional<std::pair<Value, Branch>> first;
  for (std::size_t at = code().find(body, {"case", "default"}); at < body.end;
       at = code().find({at + 1, body.end}, {"case", "default"})) {
    const std::size_t colon = code().find({at, body.end}, {":"});
    const Value label = value_in({at + 1, colon});
    const Value condition = compared(subject, "==", label);
    if (label.number.constant() && !subject.number.symbol_name().empty())
      trace_.labels[subject.number.symbol_name()].insert(label.number.constant_term());
    if (condition.number == 0) continue;
    Branch branch = run_branch(condition, true, [&] {
      return run_statements({colon + 1, body.end});
    });
    if (!first) first.emplace(condition, std::move(branch));
    if (condition.number == 1) break;
  }
  // The variables keep what the first label gives them.
  if (!first) return;
  for (const auto& [slot, value] : first->second.changed) store({{}, Place{slot, {}}}, value);
}

void Walker::assume(const Value& condition, bool holds) {
  const Guards& more = holds ? condition.if_true : condition.if_false;
  guards_.insert(guards_.end(), more.begin(), more.end());
  const Polynomial number = as_condition(condition).number;
  conditions_.push_back(holds ? number : negation(number));
}

Walker::Branch Walker::run_branch(const Value& condition, bool holds,
                                  const std::function<bool()>& run) {
  const std::size_t guards = guards_.size();
  const std::size_t conditions = conditions_.size();
  const std::size_t stores = journal_.size();
  const std::size_t variables = variables_.size();
  steps_left_ -= static_cast<std::int64_t>(guards);
  assume(condition, holds);
  Branch branch{run()};
  variables_.resize(variables);
  for (; journal_.size() > stores; journal_.pop_back()) {
    auto& [slot, old] = journal_.back();
    if (slot < variables)
      branch.changed.try_emplace(slot, std::exchange(variables_[slot].value, std::move(old)));
  }
  branch.guards = guards_;
  guards_.resize(guards);
  conditions_.resize(conditions);
  return branch;
}

bool Walker::join(const Value& condition, const Branch& taken, const Branch& other) {
  std::map<std::size_t, Value> changed = (taken.goes_on ? taken : other).changed;
  if (taken.goes_on != other.goes_on) {
    assume(condition, taken.goes_on);
    guards_ = (taken.goes_on ? taken : other).guards;
  } else {
    changed.insert(other.changed.begin(), other.changed.end());
    for (auto& [slot, value] : changed) {
      const auto after = [&, at = slot](const Branch& branch) {
        const auto found = branch.changed.find(at);
        return Alternative{found != branch.changed.end() ? found->second : variables_[at].value,
                           branch.guards, condition.number};
      };
      value = merged(after(taken), after(other));
    }
  }
  for (const auto& [slot, value] : changed) store({{}, Place{slot, {}}}, value);
  return taken.goes_on || other.goes_on;
}

}  // namespace sil::init
