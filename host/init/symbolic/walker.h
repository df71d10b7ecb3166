#pragma once

#include <array>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/cxx/outline.h"
#include "host/init/symbolic/trace.h"

namespace sil::init {

// Runs a function on polynomials in the place of numbers, straight from its tokens, so that nothing
// needs to build. It takes both sides of a branch, passes through a loop once, and enters the
// functions that the source defines. What it does not understand becomes an unknown value. It takes
// any tokens, and stops after a fixed amount of work with what it has found until then.
class Walker {
 public:
  enum class Goal {
    // How far the arrays are accessed. It enters the kernels that are launched.
    accesses,
    // How functions are called. The host's named constants and unknown values become symbols.
    sites,
  };

  // Only type_of() lets it out.
  struct Exhausted : std::exception {};

  Walker(const Inventory& inventory, Goal goal) : inventory_(inventory), goal_(goal) {}

  // These prepare a walk.
  Value new_array(const std::string& name, ValueType type, const Polynomial& allocated = {});
  ValueType type_of(const Declarator& declared);
  // With Goal::sites, this number becomes a symbol too, since it may be a macro's value.
  void track(std::int64_t number);

  // Gives a value to a name that is no variable, such as a field of the function's class.
  void define(const std::string& name, const Polynomial& value) { symbols_["::" + name] = value; }

  // Parameters beyond `arguments` are unknown. A kernel needs `launch`.
  Trace walk(const Function& function, const std::vector<Value>& template_arguments,
             const std::vector<Value>& arguments, const std::optional<Launch>& launch) &&;

 private:
  // Counts a step and a level of recursion. Throws Exhausted.
  class Effort {
   public:
    explicit Effort(Walker& walker);
    Effort(const Effort&) = delete;
    Effort& operator=(const Effort&) = delete;
    ~Effort() { --walker_.depth_; }

   private:
    Walker& walker_;
  };

  // The result of an expression, before it is read.
  struct Operand {
    Value value;
    std::optional<Place> place;
    // Of an element in memory. `value` then has only its type.
    std::optional<Value> address;
  };
  struct Variable {
    std::string name;
    Value value;
    // Of a reference.
    std::optional<Operand> referent;
  };
  // A value, and what is known where it arises.
  struct Alternative {
    Value value;
    Guards guards;
    Polynomial condition;
  };
  struct Frame {
    const Function* function = nullptr;
    const cxx::Tokens* code = nullptr;
    std::size_t at = 0;
    std::size_t end = 0;
    std::size_t first_variable = 0;
    std::size_t first_condition = 0;
    std::vector<Alternative> results;
  };
  // What one side of a branch did. Its changes have been undone.
  struct Branch {
    bool goes_on = true;
    std::map<std::size_t, Value> changed;
    Guards guards;
  };
  struct Device {
    Launch launch;
    Triple thread;
    Triple block;
  };
  // How a loop changes a variable.
  struct Change {
    // Known if each iteration adds this.
    Polynomial step;
    bool only_falls = true;
    unsigned count = 0;
  };

  [[nodiscard]] const cxx::Tokens& code() const { return *frame_.code; }
  // The token at the cursor, or one after it. Empty beyond the expression's end.
  [[nodiscard]] const cxx::Token& peek(std::size_t ahead = 0) const;

  // variables.cpp
  [[nodiscard]] std::optional<std::size_t> slot_of(std::string_view name) const;
  Value* find(const Place& place);
  Value load(const Operand& operand);
  void store(const Operand& operand, const Value& value);
  void declare(const std::string& name, const ValueType& type, Value value);
  Value converted(Value value, const ValueType& type);
  Value named(Value value, const std::string& name);
  Polynomial new_symbol(const std::string& name);
  Polynomial new_variable(const Polynomial& limit = {});
  Value merged(const Alternative& first, const Alternative& second);
  void record(Access::Kind kind, const Value& pointer, const Polynomial& bytes);
  void note_coverage(const Guards& guards, bool is_looped);

  // declarations.cpp
  [[nodiscard]] bool is_type_name(std::string_view name) const;
  [[nodiscard]] bool is_type(cxx::Span span) const;
  [[nodiscard]] bool is_declaration(cxx::Span span) const;
  ValueType type_in(cxx::Span span);
  ValueType field_type(const ValueType& type, const std::string& field);
  void run_declaration(cxx::Span span);
  Value constructed(const ValueType& type, std::vector<Value> arguments);
  Value constant_named(const std::string& scope, const std::string& name,
                       const std::vector<Value>& scope_arguments);

  // expressions.cpp
  Operand operand_in(cxx::Span span);
  Value value_in(cxx::Span span) { return load(operand_in(span)); }
  Value value_of_text(const std::string& text);
  std::vector<Value> values_in(cxx::Span list);
  Operand assignment();
  Operand conditional();
  Operand binary(int lowest);
  Operand unary();
  Operand postfix();
  Operand primary();
  Operand name_at_cursor();
  Operand member_of(Operand object, const std::string& field);
  Operand element_of(const Value& pointer, const Value& index);

  // operators.cpp
  Value applied(const Value& a, const std::string& sign, const Value& b);
  Value compared(const Value& a, const std::string& sign, const Value& b);
  Value tracked(Value value);

  // statements.cpp. Those that return a bool say whether the next statement is reached.
  [[nodiscard]] std::size_t statement_end(std::size_t at, unsigned depth = 0) const;
  bool run_statements(cxx::Span span);
  bool run_statement(cxx::Span span);
  bool run_if(cxx::Span span);
  void run_switch(std::size_t open);
  void assume(const Value& condition, bool holds);
  Branch run_branch(const Value& condition, bool holds, const std::function<bool()>& run);
  bool join(const Value& condition, const Branch& taken, const Branch& other);

  // loops.cpp
  void run_for(std::size_t open, cxx::Span body);
  void run_loop(cxx::Span condition, cxx::Span step, cxx::Span body);
  void run_loop_macro(std::size_t open, cxx::Span body);
  void find_changes(cxx::Span span, std::map<std::size_t, Change>& changes);
  // How often the `for` at this index runs, if it plainly counts up from 0.
  Polynomial trips_of(std::size_t at);
  void advance(cxx::Span condition, const std::map<std::size_t, Change>& changes);

  // calls.cpp
  Operand call(const Value& callee, std::size_t open);
  void launch(const Value& kernel);
  std::vector<Operand> operands_in(std::size_t open);
  const Function* overload_for(const Value& callee, const std::vector<Operand>& arguments);
  void note_site(const Function& callee, const Value& name, const std::vector<Operand>& arguments,
                 const std::optional<Launch>& launch);
  // A member function sees the fields of `self`, and a constructor gives it its fields.
  Operand enter(const Function& function, const std::vector<Value>& template_arguments,
                const std::vector<Operand>& arguments, Value* self = nullptr);
  // Nothing if the source does not define it.
  std::optional<Value> member_call(Value& self, const std::string& name,
                                   const std::vector<Value>& arguments);
  void enter_kernel(const Function& kernel, const std::vector<Value>& template_arguments,
                    const std::vector<Operand>& arguments, const Launch& launch);
  std::vector<Value> deduced(const Function& function, std::vector<Value> given,
                             const std::vector<Operand>& arguments);

  // library.cpp
  std::optional<Value> built_in_variable(const std::string& name);
  std::optional<Value> arithmetic_call(const std::string& name, const std::vector<Value>& values);
  std::optional<Value> memory_call(const std::string& name, const std::vector<Value>& values);
  std::optional<Value> group_call(const Value& callee, const std::vector<Value>& values);
  bool blas_call(const std::string& name, const std::vector<Value>& values);
  void run_assembly(cxx::Span operands);
  Value foreign_call(const Value& callee, const std::vector<Value>& values);
  Value method_call(const Operand& object, const std::string& name, std::size_t open);

  const Inventory& inventory_;
  Goal goal_;
  Trace trace_;
  Frame frame_;
  std::vector<const Function*> callers_;
  std::vector<Variable> variables_;
  // The values that stores have replaced, so that a branch can be undone.
  std::vector<std::pair<std::size_t, Value>> journal_;
  Guards guards_;
  std::vector<Polynomial> conditions_;
  std::optional<Device> device_;
  std::map<std::string, cxx::Tokens> texts_;
  std::map<std::string, ValueType> types_;
  // The symbols for expressions that are not understood, by their spelling, and for constants.
  std::map<std::string, Polynomial> symbols_;
  std::map<std::int64_t, Polynomial> tracked_;
  unsigned serial_ = 0;
  unsigned depth_ = 0;
  std::int64_t steps_left_ = 300'000;
};

}  // namespace sil::init
