#include "codegen/syntax/liveness.h"

namespace sil::codegen::syntax {
namespace {
using Kind = Expression::Kind;
using Reads = Liveness::Reads;

constexpr unsigned kOften = 2;

void count_reads(const Expression& expression, Reads& reads) {
  for_each_part(expression, [&](const Expression& part) {
    if (part.kind != Kind::name && part.kind != Kind::apply) return;
    unsigned& count = reads[part.root()];
    count = std::min(count + 1, kOften);
  });
}

bool calls_c(const Expression& value) { return value.text == "coder.ceval"; }

// What C code returns takes the class that its variable had.
void count_reads(const Statement& statement, Reads& reads) {
  count_reads(statement.value, reads);
  for (const Expression& target : statement.targets) {
    if (target.kind == Kind::apply || calls_c(statement.value)) count_reads(target, reads);
  }
}

Reads either(Reads one, const Reads& other) {
  for (const auto& [name, count] : other) one[name] = std::max(one[name], count);
  return one;
}

template <class Code>
Names names_read(const Code& code) {
  Reads reads;
  count_reads(code, reads);
  Names names;
  for (const auto& [name, count] : reads) names.insert(name);
  return names;
}

}  // namespace

void for_each_part(const Expression& whole, const std::function<void(const Expression&)>& visit) {
  visit(whole);
  for (const Expression& part : whole.parts) for_each_part(part, visit);
}

void for_each_statement(const Body& body, const std::function<void(const Statement&)>& visit) {
  for (const Statement& statement : body) {
    visit(statement);
    for_each_statement(statement.body, visit);
    for_each_statement(statement.otherwise, visit);
  }
}

Names read_by(const Statement& statement) { return names_read(statement); }
Names read_by(const Expression& expression) { return names_read(expression); }

Names assigned_by(const Statement& statement) {
  Names names;
  for (const Expression& target : statement.targets) {
    if (target.kind != Kind::ignored) names.insert(target.text);
  }
  for (const Expression& argument : statement.value.parts) {
    const bool is_written = argument.text == "coder.wref" || argument.text == "coder.ref";
    if (is_written && !argument.parts.empty()) names.insert(argument.parts[0].root());
  }
  return names;
}

Names read_in(const Body& body) {
  Names names;
  for_each_statement(body, [&](const Statement& each) { names.merge(read_by(each)); });
  return names;
}

Names assigned_in(const Body& body) {
  Names names;
  for_each_statement(body, [&](const Statement& each) { names.merge(assigned_by(each)); });
  return names;
}

Liveness::Liveness(const Function& function) {
  for (const std::string& output : function.outputs) at_return_[output] = 1;
  before(function.body, at_return_, {}, true);
}

Reads Liveness::before(const Body& body, Reads live, const Exits& exits, bool records) {
  for (auto statement = body.rbegin(); statement != body.rend(); ++statement) {
    if (records) after_[&*statement] = live;
    live = before(*statement, std::move(live), exits, records);
  }
  return live;
}

Reads Liveness::before(const Statement& statement, Reads live, const Exits& exits, bool records) {
  using enum Statement::Kind;
  switch (statement.kind) {
    case break_loop: return exits.on_break;
    case next_iteration: return exits.on_continue;
    case return_now: return at_return_;
    case assignment:
      for (const Expression& target : statement.targets) live.erase(target.text);
      break;
    case choice:
      live = either(before(statement.body, live, exits, records),
                    before(statement.otherwise, live, exits, records));
      break;
    case for_loop:
    case while_loop: {
      // What one iteration reads before it assigns it.
      Reads repeated = before(statement.body, {}, {}, false);
      if (statement.kind == for_loop) repeated.erase(statement.targets[0].text);
      if (statement.kind == while_loop) count_reads(statement.value, repeated);
      for (const auto& [name, count] : repeated) live[name] = kOften;
      if (records) before(statement.body, live, {live, at_head_[&statement] = live}, true);
    }
  }
  count_reads(statement, live);
  return live;
}

}  // namespace sil::codegen::syntax
