#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/init/inventory.h"
#include "host/init/symbolic/atoms.h"
#include "host/init/symbolic/bounds.h"

// What a walk through a function works with, and what it finds.
namespace sil::init {

struct ValueType {
  enum class Kind { other, integer, real };

  // Of the innermost element, with aliases taken apart. Empty if it is not known.
  std::string name;
  Kind kind = Kind::other;
  std::int64_t bytes = 4;
  unsigned pointers = 0;
  // Of what a pointer points to, if that is an array.
  std::vector<Polynomial> extents;

  // Of what a pointer points to.
  [[nodiscard]] Polynomial stride() const;
};

// A variable, or a field of one.
struct Place {
  std::size_t slot = 0;
  std::vector<std::string> fields;
};

struct Value {
  // Of a pointer into an array, its offset in bytes.
  Polynomial number;
  ValueType type;
  // A real number is number / divisor, so that ceil(n / 256.0) is understood.
  Polynomial divisor = 1;
  // The index among Trace::arrays of what it points into.
  std::optional<std::size_t> array;
  // The variable that it points to.
  std::optional<Place> target;
  // Of a condition.
  Guards if_true;
  Guards if_false;
  std::map<std::string, Value> fields;
  // Of a list in braces, until it gets a type.
  std::vector<Value> items;
  // Of a name that is no variable, such as a function's or an enumerator's.
  std::string name;
  std::vector<Value> template_arguments;
  // The array that it was read from.
  std::string origin;
  // It stands for its type, as a template's argument may.
  bool is_type = false;
};

Value integer_value(const Polynomial& number);
Value null_value();
// Its number is 0 if it is false. That of a pointer is not its offset.
Value as_condition(const Value& value);

struct Access {
  enum class Kind { read, write, accumulate };

  Kind kind = Kind::read;
  // One past the last byte. It does not vary, and may be unknown.
  Polynomial end;
  // In bytes, of the variables in its index.
  std::vector<Polynomial> strides;
  bool is_on_host = false;
  // Its index is 0 where all variables are.
  bool starts_at_zero = false;
  // Of the pointer that it goes through.
  std::string type;
};

struct TracedArray {
  std::string name;
  // In bytes. Known if the walk saw it being made.
  Polynomial allocated;
  std::vector<Access> accesses;
  // It goes to a function that can't be read.
  bool escapes = false;
  // By this point of the walk, whatever the data are.
  bool is_written = false;
  // It is read where it may not have been written.
  bool needs_input = false;
};

using Triple = std::array<Polynomial, 3>;

struct Launch {
  Triple grid;
  Triple block;
  Polynomial shared = 0;
};

// A launch of a kernel, or a call of a host function.
struct Site {
  const Function* callee = nullptr;
  std::vector<Value> template_arguments;
  std::vector<Value> arguments;
  // In bytes, for the arguments and their fields that point into a known allocation: "2", "0.data".
  std::map<std::string, Polynomial> allocations;
  std::optional<Launch> launch;
  // None is zero on the way here.
  std::vector<Polynomial> conditions;
};

// A guard that compares blockIdx with a size.
struct Coverage {
  std::size_t axis = 0;
  // How many blocks reach that size.
  Polynomial blocks;
  // It is a loop's, so fewer blocks will do.
  bool is_looped = false;
};

struct Trace {
  std::vector<TracedArray> arrays;
  std::vector<Site> sites;
  std::vector<Coverage> coverage;
  // What it asserts.
  std::vector<Polynomial> requirements;
  // The labels of each `switch` on a symbol.
  std::map<std::string, std::set<std::int64_t>> labels;
  // The array that is dynamic shared memory.
  std::optional<std::size_t> dynamic_shared;
  // The extents of the first array in static shared memory.
  std::vector<Polynomial> tile;
  // The constant that blockIdx.x is first multiplied by, where threadIdx.x is added to that.
  std::optional<std::int64_t> block_width;
  // Along which axes it reads threadIdx, and blockIdx.
  std::array<bool, 3> uses_thread{};
  std::array<bool, 3> uses_block{};
  // Of the symbols that stand for the host's variables: their names, and the values that it gives.
  std::map<std::string, std::string> names;
  Substitution values;
};

}  // namespace sil::init
