#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/result/result.h"
#include "host/suite/expression.h"
#include "proto/data/element_type.h"

// A test as its suite describes it, with the defaults applied and every name checked.
namespace sil::suite {

// The values are those of the protocol's Argument.Role and Argument.Memory.
enum class Role { value, in, out, inout, scratch, result };
enum class Memory { device, host };

constexpr bool is_input(Role role) { return role == Role::in || role == Role::inout; }
constexpr bool is_output(Role role) {
  return role == Role::out || role == Role::inout || role == Role::result;
}
constexpr bool is_array(Role role) { return role != Role::value && role != Role::result; }

// Where an array's contents come from, before the parameters are known.
struct Source {
  enum class Kind { uniform, normal, constant, iota, permutation, literal };
  Kind kind = Kind::literal;
  std::vector<Expression> arguments;
  // Of a literal: its numbers, flattened, and the lengths of its nested lists, outermost first.
  std::shared_ptr<const std::vector<Number>> numbers;
  std::vector<std::uint64_t> shape;
  // As the suite has it; a long literal is cut short.
  std::string text;
  unsigned line = 0;
};

// Finite and not negative. Either `exact` is set, or at least one of the others.
struct Tolerance {
  bool exact = false;
  std::optional<double> abs;
  std::optional<double> rel;
  std::optional<double> ulp;
  std::optional<double> l2;
  // From 0 to 1.
  std::optional<double> differing;
};

enum class Precision { fast_math, tf32, half, bfloat16, single };

struct Argument {
  std::string name;
  Role role = Role::value;
  // Plain `char` is taken as signed.
  ElementType type;
  // Of one element, as CUDA C++ spells it: "unsigned int", "__half", "float4", "cuComplex".
  std::string cpp_type;
  // "in float x[n]".
  std::string declaration;
  // Empty for a scalar or a result.
  std::vector<Expression> dimensions;
  // Of an array. Always `device` for a kernel.
  Memory memory = Memory::device;
  // From `inputs`; each adds cases. Empty if the array is not named there.
  std::vector<Source> inputs;
  // A literal. In a test without a reference, every output has one.
  std::optional<Source> expected;
  std::optional<Tolerance> tolerance;
  unsigned line = 0;
};

// One value of a parameter or a define.
struct Value {
  // For reports.
  Setting setting;
  // One number, or the lanes of a vector. Empty for a define that is only text.
  std::vector<Number> numbers;
  // As C++ spells it.
  std::string text;
  unsigned line = 0;
};

struct Range {
  // Both included.
  std::int64_t first = 0;
  std::int64_t last = 0;
};

struct Parameter {
  enum class Kind {
    // From `params`: `values` are crossed with all others.
    list,
    // From `params`: it has `range` and no `values`.
    range,
    // From `cases`: `values` has one for each table.
    row,
    // From `defines`: like a list.
    define,
  };
  std::string name;
  Kind kind = Kind::list;
  std::vector<Value> values;
  Range range;
  unsigned line = 0;
};

struct Reference {
  std::filesystem::path file;
  std::string function;
};

// Paths of files and folders are absolute and normalised, and existed when the suite was read.
struct Test {
  enum class Kind { kernel, entry };

  // The suite file, as the user would name it from the current folder.
  std::string suite;
  // The folder that holds it.
  std::filesystem::path folder;
  std::string name;
  unsigned line = 0;
  // The line of each key that applies, its own or a default.
  std::map<std::string, unsigned, std::less<>> key_lines;
  // A digest of those keys and their values, whatever their lines and spacing.
  std::string definition;

  std::vector<std::filesystem::path> sources;
  Kind kind = Kind::kernel;
  // The kernel or the entry, as C++ spells it.
  std::string function;
  // Empty if there is none.
  std::string init;
  std::string terminate;
  std::vector<std::filesystem::path> include;
  // One word each, with absolute paths.
  std::vector<std::string> flags;
  std::vector<std::string> libraries;
  std::chrono::milliseconds timeout = std::chrono::seconds(60);

  // `args` in order, then `returns`.
  std::vector<Argument> arguments;
  // Of a kernel: one to three each.
  std::vector<Expression> grid;
  std::vector<Expression> block;
  std::optional<Expression> shared;

  // Those of `params`, then of `cases`, then `defines`. Expressions name them by position.
  std::vector<Parameter> parameters;
  std::optional<Expression> where;

  // Absent if the test has `expected` instead.
  std::optional<Reference> reference;
  std::vector<Precision> precision;
  bool deterministic = false;

  // The line of `key`, or of the test if it has no such key.
  [[nodiscard]] unsigned line_of(std::string_view key) const {
    const auto found = key_lines.find(key);
    return found == key_lines.end() ? line : found->second;
  }
};

}  // namespace sil::suite
