#pragma once

#include "codegen/lower/homes.h"
#include "codegen/lower/program.h"

namespace sil::codegen::lower {

// What all the calls of one entry share.
struct Lowering {
  Builder& b;
  Program& program;
  // Named by coder.cinclude.
  std::set<std::string> headers;
  std::vector<const Program::Definition*> open_calls;
};

// Lowers one call of a function, inline. Its statements are in statements.cpp, its loops in
// loops.cpp, its expressions in expressions.cpp and its calls of C in foreign.cpp.
class Frame {
 public:
  // The variables as the function leaves them. `held` is what the callers' variables read.
  static Workspace call(Lowering& shared, const Program::Definition& callee,
                        const Values& arguments, ir::Symbols held);

 private:
  using Action = Builder::Action;
  using Expression = syntax::Expression;

  // A call's result may have several classes. The statement is then begun anew, with its results
  // in variables of these names.
  struct Restart {
    const Expression* call;
    std::vector<std::string> names;
  };
  struct Loop {
    const syntax::Statement& source;
    const syntax::Names& carried;
    Homes& homes;
    Symbol label;
    // A path needed wider homes than those that were declared.
    bool has_widened = false;
  };

  Frame(Lowering& shared, const Program::Definition& definition)
      : shared_(shared), b_(shared.b), definition_(definition) {}

  [[nodiscard]] const syntax::Liveness& liveness() const { return definition_.liveness; }

  void run(const syntax::Body& body);
  void run(const syntax::Statement& statement);
  void assign(const syntax::Statement& statement);
  void assign_part(const Expression& target, const Value& value,
                   const syntax::Liveness::Reads& live);
  void choose(const syntax::Statement& statement);
  // Lowers both, and what they leave of the variables meets after them.
  void fork(const Expr& condition, const Action& yes, const Action& no,
            const std::function<void(std::vector<Path>&)>& revise = nullptr);
  // Lowers `action` once for each combination of classes that these variables may have.
  void for_each_class(const syntax::Names& names, const Action& action);
  void split(const std::string& name, const Action& action);

  void repeat(const syntax::Statement& statement);
  void prepare_for(const syntax::Statement& loop, const syntax::Names& carried);
  bool try_loop(Loop& loop, const Value& range);
  void end_iteration(const syntax::Liveness::Reads& live, std::optional<ir::Statement::Kind> jump);

  // `end` is what that word means there, if anything.
  Value evaluate(const Expression& expression, const Expr& end);
  Values results_of(const Expression& expression, std::size_t count, const Expr& end);
  Values call_user(const Expression& call, const Program::Definition& callee,
                   const Values& arguments, std::size_t count);
  Value variable(const Expression& reference);
  Values subscripts_of(const Expression& reference, const Shape& shape);
  // It adds no code.
  bool is_scalar(const Expression& expression, const Expr& end);
  // As `if` and `&&` take it. In a condition, `|` and `&` after a scalar stop early too.
  Expr holds(const Expression& expression, const Expr& end, bool is_condition);
  Expr short_circuit(const Expr& first, bool is_and, const std::function<Expr()>& second);

  void call_c(const syntax::Statement& statement);
  void include_header(const Expression& call);

  Lowering& shared_;
  Builder& b_;
  const Program::Definition& definition_;
  Workspace workspace_;
  // False after a jump.
  bool is_reached_ = true;
  Symbol exit_;
  std::vector<Path> returns_;
  std::vector<Loop*> loops_;
  std::map<const Expression*, std::vector<std::string>> restarted_;
  unsigned open_splits_ = 0;
  // The masks of the present statement by their text, so that x(x > 0) is the same on both sides.
  std::map<std::string, Value> masks_;
};

}  // namespace sil::codegen::lower
