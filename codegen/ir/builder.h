#pragma once

#include <map>

#include "codegen/ir/bounds.h"
#include "codegen/ir/statement.h"

namespace sil::codegen::ir {

// Appends statements to the innermost open block, and computes nothing twice that is in scope.
class Builder {
 public:
  using Action = std::function<void()>;

  Builder() : scopes_(1) {}

  // The MATLAB line that statements and refusals are put down to.
  Location at;

  [[noreturn]] void refuse(const std::string& cause, const std::string& hint = "") const {
    throw Refusal(at, cause, hint);
  }
  [[noreturn]] void refuse_construct(const std::string& construct, const std::string& hint) const {
    throw outside_subset(at, construct, hint);
  }

  // Gives it its id.
  Symbol symbol(SymbolData data);
  // Every symbol that is made from now on has at least this id.
  [[nodiscard]] unsigned mark() const { return next_id_; }

  // Refuses to go on once there has been too much. Adding a statement counts by itself.
  void count_work();

  void add(Statement statement);
  void append(Block block);

  // Holds its present value under a name, unless it is as simple as one.
  Expr let(const std::string& name, const Expr& value);
  Symbol variable(const std::string& name, const Expr& initial);
  void assign(const Symbol& variable, const Expr& value);
  Symbol allocate(const std::string& name, Type type, const Expr& count, bool is_constant = false);
  void store(const Expr& element, const Expr& value);
  void check(const Expr& condition, const std::string& error);
  // It is known to hold, so it needs no check from here on.
  void assume(const Expr& condition) { remember("!" + condition->key, condition, condition); }
  // The rest of the open block is reached only where `condition` came out as `outcome`.
  void learn(const Expr& condition, bool outcome);
  void soft_check(const Expr& condition, const std::string& error);

  // What `action` adds. Nothing that it computes is reused after it.
  Block nested(const Action& action);
  void branch(const Expr& condition, const Action& yes, const Action& no = nullptr);
  Symbol counter(const std::string& name, const Expr& count);
  // For loops of our own, which have no `leave`.
  void loop(const std::string& name, const Expr& count, Statement::Order order,
            const std::function<void(const Expr&)>& body);
  // Memory may have changed since it was last read, as at the start of a loop's iteration.
  void forget_memory();

  // Leaves a place here that `fill` can add statements to later.
  Symbol gap();
  void fill(const Symbol& gap, const Action& action);

  // Takes all that was added.
  Block finish();

 private:
  struct Scope {
    Block block;
    // By key. Conditions that were checked have a prefix.
    std::map<std::string, Expr> pure;
    std::map<std::string, Expr> from_memory;
    Facts facts;
  };

  [[nodiscard]] Expr known(const std::string& key) const;
  void remember(const std::string& key, const Expr& source, const Expr& value);
  void add_check(Statement::Kind kind, const Expr& condition, const std::string& error);
  void close_gaps(Block& block);

  std::vector<Scope> scopes_;
  std::map<Symbol, Block, ById> gaps_;
  unsigned next_id_ = 1;
  std::size_t work_ = 0;
};

}  // namespace sil::codegen::ir
