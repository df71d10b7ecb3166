#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "codegen/support/type.h"

// Scalar expressions. They are immutable and have no effects.
namespace sil::codegen::ir {

struct Node;
struct Polynomial;
using Expr = std::shared_ptr<const Node>;
using Exprs = std::vector<Expr>;

// No array has more elements.
inline constexpr double kMostElements = 1e9;

struct SymbolData {
  enum class Kind { fixed, variable, array, label };

  // Later ones have greater ids.
  unsigned id = 0;
  Kind kind = Kind::fixed;
  // A hint for the emitted name.
  std::string name;
  // Of an array, that of an element.
  Type type;
  // Of a fixed one that is computed.
  Expr definition;
  // Of a loop's counter, which goes from 0 to `count` - 1.
  Expr count;
  // From 0 to kMostElements.
  bool is_size = false;
  // Of an array: once it is read, it never changes.
  bool is_constant = false;
};
using Symbol = std::shared_ptr<const SymbolData>;

struct ById {
  bool operator()(const Symbol& one, const Symbol& other) const { return one->id < other->id; }
};

struct Node {
  enum class Op {
    constant,
    symbol,
    // Of the array `symbol`. The operands are an offset; or a row, a column and a page, and then
    // the numbers of rows and columns. All count from 0.
    element,
    // As in C++. An integer class must have room for the value.
    cast,
    // `name` is a C++ operator, "neg", "?:" or a function of the runtime.
    call,
  };

  Op op = Op::constant;
  Type type;
  double number = 0;
  Symbol symbol;
  std::string name;
  Exprs operands;
  // Of a double that is known to be whole: the same number as an index. Arithmetic keeps to the
  // double, which may be -0 or rounded, while subscripts and sizes use this.
  Expr whole;

  // The rest follows from the above. Equal keys mean equal expressions.
  std::string key;
  // Of an index: a bound on its magnitude.
  double most = 0;
  // The greatest id among its symbols.
  unsigned rank = 0;
  bool reads_memory = false;
  bool reads_variables = false;
  mutable std::shared_ptr<const Polynomial> expanded[2];

  [[nodiscard]] bool is_pure() const { return !reads_memory && !reads_variables; }
  [[nodiscard]] bool is_call(std::string_view of) const { return op == Op::call && name == of; }
};

Expr finish(Node node);

Expr constant(double number, Type type);
inline Expr index(double number) { return constant(number, kIndex); }
inline Expr truth(bool value) { return constant(value ? 1 : 0, kLogical); }
Expr refer(const Symbol& symbol);
Expr element(const Symbol& array, Exprs place);
Expr cast(const Expr& value, Type type);
Expr call(const std::string& name, Type type, Exprs operands);

std::optional<double> number_of(const Expr& value);
inline bool is(const Expr& value, double number) { return number_of(value) == number; }

// Null unless it is known to be whole.
Expr whole_of(const Expr& value);
// Likewise, and only if a double holds it without rounding.
Expr exact_whole_of(const Expr& value);
// `whole` may be null.
Expr with_whole(const Expr& value, Expr whole);

// Of an element.
Expr offset_of(const Node& element);

// What a fixed symbol stands for, if that is pure. Anything else is itself.
Expr resolved(const Expr& value);

// Does not look into definitions.
void for_each_node(const Expr& value, const std::function<void(const Node&)>& visit);

using SymbolTest = std::function<bool(const Symbol&)>;

// The same without the symbols that are `inner`, or null if their definitions don't allow that.
Expr hoisted(const Expr& value, const SymbolTest& is_inner);

}  // namespace sil::codegen::ir
