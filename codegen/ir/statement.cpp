#include "codegen/ir/statement.h"

#include <algorithm>

namespace sil::codegen::ir {
using enum Statement::Kind;

void for_each_statement(const Statement& whole,
                        const std::function<void(const Statement&)>& visit) {
  any_statement(whole, [&](const Statement& each) {
    visit(each);
    return false;
  });
}

bool any_statement(const Statement& whole, const std::function<bool(const Statement&)>& test) {
  const auto holds = [&](const Statement& part) { return any_statement(part, test); };
  return test(whole) || std::any_of(whole.body.begin(), whole.body.end(), holds) ||
         std::any_of(whole.otherwise.begin(), whole.otherwise.end(), holds);
}

Symbols declared_in(const Statement& statement) {
  Symbols declared;
  for_each_statement(statement, [&](const Statement& each) {
    for (const auto kind : {let, declare, allocate, output, loop, scope}) {
      if (each.kind == kind) declared.insert(each.target);
    }
    for (std::size_t i = 1; each.kind == reduce && i <= 3; ++i)
      declared.insert(each.operands[i]->symbol);
  });
  return declared;
}

Symbols written_in(const Statement& statement) {
  Symbols written;
  for_each_statement(statement, [&](const Statement& each) {
    const bool writes_target =
        each.kind == assign || each.kind == move || each.kind == reduce || each.kind == routine;
    if (writes_target && each.target) written.insert(each.target);
    if (each.kind == store || each.kind == move) written.insert(each.operands[0]->symbol);
    if (each.kind == reduce && each.operands.size() > 4) written.insert(each.operands[4]->symbol);
    for (const Expr& operand : each.operands) {
      if (operand->is_call(Pointer::kWritten) || operand->is_call(Pointer::kWrittenOnHost))
        written.insert(operand->operands[0]->symbol);
    }
  });
  return written;
}

Symbols free_in(const Statement& statement) {
  Symbols used = written_in(statement);
  const auto note = [&](const Node& node) {
    if (node.symbol) used.insert(node.symbol);
  };
  for_each_statement(statement, [&](const Statement& each) {
    for (const Expr& operand : each.operands) for_each_node(operand, note);
    for (std::size_t i = 1; each.kind == reduce && i <= 3; ++i)
      for_each_node(each.operands[i]->symbol->count, note);
  });
  for (const Symbol& symbol : declared_in(statement)) used.erase(symbol);
  return used;
}

}  // namespace sil::codegen::ir
