#pragma once

#include <set>

#include "codegen/ir/expr.h"
#include "codegen/support/refusal.h"

namespace sil::codegen::ir {

struct Statement;
using Block = std::vector<Statement>;
using Symbols = std::set<Symbol, ById>;

// Every kind has the same parts, so that analyses walk them alike. Until `place` has run, nothing
// says whether a statement runs on the host or in a thread.
struct Statement {
  enum class Kind {
    // The fixed `target` is operand 0.
    let,
    // The variable `target` starts as operand 0. An array has no operand, and starts with no
    // memory.
    declare,
    assign,
    // The array `target` has room for operand 0 elements. In a thread it is a local array, or the
    // thread's share of the array that is operand 1.
    allocate,
    // The array `target` is the output with the number and the three sizes of its operands.
    output,
    // The array `target` gets the contents of the array that is operand 0, which loses them. They
    // are operand 1 elements. Operand 2 says whether `target` already has that many.
    move,
    // Operand 0 is an element, which becomes operand 1.
    store,
    // Unless operand 0 holds, the call fails with the error `text`.
    check,
    // Likewise, but it is harmless to go on for a while.
    soft_check,
    // On operand 0.
    branch,
    // `target` is the counter and operand 0 its count; or it is a label, and only `leave` ends it.
    loop,
    // `target` is a label.
    scope,
    // Goes to the end of the loop or scope `target`.
    leave,
    // Goes to the next iteration of the loop `target`.
    next,
    // Joins operand 0, as `body` computes it, by the operation `text`. Operands 1 to 3 are the
    // counters before, along and after the dimension that is reduced. `target` gets the values,
    // and the array that is operand 4, if any, their places.
    reduce,
    // Calls the runtime's function `text`, or with a leading "::" the user's. Its result goes to
    // the variable `target`, if any. Arrays are passed as calls named in `Pointer`.
    routine,
    // Runs `body` as a kernel. The operands estimate the counts along x, y and z. `otherwise`
    // allocates the arrays that threads have shares of, each with the size of one share.
    launch,
    // Frees the array `target`.
    release,
    // Stands for statements that are not known yet. Only the builder has these.
    gap,
  };

  // Of a loop.
  enum class Order {
    // The user's loop, until dependence analysis decides.
    unknown,
    any,
    sequential,
    // Shared among the threads of a kernel.
    along_x,
    along_y,
    along_z,
  };

  // Of a routine.
  enum class Side { either, host, device };

  Kind kind = Kind::let;
  Symbol target;
  Exprs operands;
  std::string text;
  Block body;
  Block otherwise;
  Order order = Order::unknown;
  Side side = Side::either;
  Location at;
};

// A pointer's operands are the array, an offset and the array's count.
struct Pointer {
  static constexpr const char* kRead = "device_read";
  static constexpr const char* kWritten = "device_written";
  static constexpr const char* kReadOnHost = "host_read";
  static constexpr const char* kWrittenOnHost = "host_written";
};

// Outer ones first.
void for_each_statement(const Statement& whole, const std::function<void(const Statement&)>& visit);
bool any_statement(const Statement& whole, const std::function<bool(const Statement&)>& test);

// These all include nested statements. A loop's label and counter count as declared by it.
Symbols declared_in(const Statement& statement);
Symbols written_in(const Statement& statement);
// What it uses or writes, but does not declare. Labels are left out.
Symbols free_in(const Statement& statement);

}  // namespace sil::codegen::ir
