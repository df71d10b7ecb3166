#include "codegen/ir/builder.h"

#include <utility>

#include "codegen/ir/arithmetic.h"
#include "codegen/ir/facts.h"

namespace sil::codegen::ir {
namespace {
using Kind = Statement::Kind;

// Functions are inlined and loops are tried several times, so a short file can come to many.
constexpr std::size_t kMostStatements = 200'000;

// Left as it is, the 1 that MATLAB counts from cancels in subscripts.
bool is_shifted_symbol(const Node& value) {
  return value.type == kIndex && (value.is_call("+") || value.is_call("-")) &&
         value.operands[0]->op == Node::Op::symbol && value.operands[1]->op == Node::Op::constant;
}

}  // namespace

Symbol Builder::symbol(SymbolData data) {
  data.id = next_id_++;
  return std::make_shared<const SymbolData>(std::move(data));
}

void Builder::count_work() {
  if (++work_ > kMostStatements) {
    refuse("the function is too large, once the functions that it calls are inlined",
           "Give each variable one class throughout, and nest loops and calls less deeply.");
  }
}

void Builder::add(Statement statement) {
  count_work();
  if (!statement.at.file) statement.at = at;
  if (statement.kind == Kind::store || statement.kind == Kind::move ||
      statement.kind == Kind::routine)
    forget_memory();
  scopes_.back().block.push_back(std::move(statement));
}

void Builder::append(Block block) {
  std::move(block.begin(), block.end(), std::back_inserter(scopes_.back().block));
}

Expr Builder::known(const std::string& key) const {
  for (const Scope& scope : scopes_) {
    for (const auto* table : {&scope.pure, &scope.from_memory}) {
      if (const auto found = table->find(key); found != table->end()) return found->second;
    }
  }
  return nullptr;
}

void Builder::remember(const std::string& key, const Expr& source, const Expr& value) {
  if (source->reads_variables) return;
  (source->reads_memory ? scopes_.back().from_memory : scopes_.back().pure)[key] = value;
}

void Builder::forget_memory() {
  for (Scope& scope : scopes_) scope.from_memory.clear();
}

Expr Builder::let(const std::string& name, const Expr& value) {
  if (value->is_pure() && (value->operands.empty() || is_shifted_symbol(*value))) return value;
  if (Expr earlier = known(value->key)) return earlier;
  const Expr whole = value->whole ? let(name, value->whole) : nullptr;
  const Symbol named = symbol({.name = name, .type = value->type, .definition = value});
  add({Kind::let, named, {value}});
  Expr reference = with_whole(refer(named), whole);
  remember(value->key, value, reference);
  return reference;
}

Symbol Builder::variable(const std::string& name, const Expr& initial) {
  Symbol made = symbol({.kind = SymbolData::Kind::variable, .name = name, .type = initial->type});
  add({Kind::declare, made, {initial}});
  return made;
}

void Builder::assign(const Symbol& variable, const Expr& value) {
  add({Kind::assign, variable, {value}});
}

Symbol Builder::allocate(const std::string& name, Type type, const Expr& count, bool is_constant) {
  Symbol made = symbol(
      {.kind = SymbolData::Kind::array, .name = name, .type = type, .is_constant = is_constant});
  add({Kind::allocate, made, {count}});
  return made;
}

void Builder::store(const Expr& element, const Expr& value) {
  add({Kind::store, nullptr, {element, value}});
}

void Builder::add_check(Kind kind, const Expr& condition, const std::string& error) {
  const std::string key = (kind == Kind::check ? "!" : "?") + condition->key;
  if (is(condition, 1) || known(key)) return;
  Facts facts;
  for (const Scope& scope : scopes_)
    facts.insert(facts.end(), scope.facts.begin(), scope.facts.end());
  if (follows_from(facts, condition)) return;
  add({kind, nullptr, {condition}, error});
  remember(key, condition, condition);
}

void Builder::check(const Expr& condition, const std::string& error) {
  add_check(Kind::check, condition, error);
}

void Builder::learn(const Expr& condition, bool outcome) {
  for (Polynomial& fact : facts_from(condition, outcome))
    scopes_.back().facts.push_back(std::move(fact));
}

void Builder::soft_check(const Expr& condition, const std::string& error) {
  add_check(Kind::soft_check, condition, error);
}

Block Builder::nested(const Action& action) {
  scopes_.emplace_back();
  action();
  Block block = std::move(scopes_.back().block);
  scopes_.pop_back();
  return block;
}

void Builder::branch(const Expr& condition, const Action& yes, const Action& no) {
  if (number_of(condition)) {
    if (const Action& taken = is(condition, 0) ? no : yes) taken();
    return;
  }
  add({.kind = Kind::branch,
       .operands = {condition},
       .body = nested(yes),
       .otherwise = no ? nested(no) : Block()});
}

Symbol Builder::counter(const std::string& name, const Expr& count) {
  return symbol({.name = name, .type = kIndex, .count = count});
}

void Builder::loop(const std::string& name, const Expr& count, Statement::Order order,
                   const std::function<void(const Expr&)>& body) {
  if (is(count, 0)) return;
  if (is(count, 1)) return body(index(0));
  const Symbol iteration = counter(name, count);
  forget_memory();
  add({.kind = Kind::loop,
       .target = iteration,
       .operands = {count},
       .body = nested([&] { body(refer(iteration)); }),
       .order = order});
}

Symbol Builder::gap() {
  Symbol label = symbol({.kind = SymbolData::Kind::label});
  add({Kind::gap, label});
  return label;
}

void Builder::fill(const Symbol& gap, const Action& action) {
  forget_memory();
  gaps_[gap] = nested(action);
}

void Builder::close_gaps(Block& block) {
  for (Statement& statement : std::exchange(block, {})) {
    if (statement.kind == Kind::gap) statement.body = std::move(gaps_[statement.target]);
    close_gaps(statement.body);
    close_gaps(statement.otherwise);
    if (statement.kind == Kind::gap) {
      std::move(statement.body.begin(), statement.body.end(), std::back_inserter(block));
    } else {
      block.push_back(std::move(statement));
    }
  }
}

Block Builder::finish() {
  close_gaps(scopes_.front().block);
  return std::move(scopes_.front().block);
}

}  // namespace sil::codegen::ir
