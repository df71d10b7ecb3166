#pragma once

#include <functional>
#include <map>
#include <set>

#include "codegen/syntax/tree.h"

// Which names code reads and assigns. Functions count as names that are read.
namespace sil::codegen::syntax {

using Names = std::set<std::string>;

// Outer ones first.
void for_each_part(const Expression& whole, const std::function<void(const Expression&)>& visit);
void for_each_statement(const Body& body, const std::function<void(const Statement&)>& visit);

// These two leave out the statement's bodies.
Names read_by(const Statement& statement);
Names assigned_by(const Statement& statement);
Names read_by(const Expression& expression);
Names read_in(const Body& body);
Names assigned_in(const Body& body);

// Where a variable's value may still be read.
class Liveness {
 public:
  // How often, where 2 stands for any more.
  using Reads = std::map<std::string, unsigned>;

  // `function` must outlive it.
  explicit Liveness(const Function& function);

  [[nodiscard]] const Reads& after(const Statement& statement) const {
    return after_.at(&statement);
  }
  // Before a loop decides on another iteration.
  [[nodiscard]] const Reads& at_head(const Statement& loop) const { return at_head_.at(&loop); }
  [[nodiscard]] const Reads& at_return() const { return at_return_; }

 private:
  struct Exits {
    Reads on_break;
    Reads on_continue;
  };

  Reads before(const Body& body, Reads live, const Exits& exits, bool records);
  Reads before(const Statement& statement, Reads live, const Exits& exits, bool records);

  Reads at_return_;
  std::map<const Statement*, Reads> after_;
  std::map<const Statement*, Reads> at_head_;
};

}  // namespace sil::codegen::syntax
