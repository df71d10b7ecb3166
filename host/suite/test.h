#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/numbers/element_type.h"
#include "host/data/files.h"
#include "host/result/result.h"
#include "host/suite/expression.h"

// A test as its suite describes it, with the defaults applied and every name checked.
namespace sil::suite {

// The values are those of the protocol's Argument.Role and Argument.Memory.
enum class Role { value, in, out, inout, scratch, result, stream, size };
enum class Memory { device, host, pinned, managed, symbol };

constexpr bool is_input(Role role) { return role == Role::in || role == Role::inout; }
constexpr bool is_output(Role role) {
  return role == Role::out || role == Role::inout || role == Role::result;
}
constexpr bool is_array(Role role) { return role >= Role::in && role <= Role::scratch; }

// Where an array's contents come from, before the parameters are known.
struct Source {
  enum class Kind { uniform, normal, constant, iota, permutation, literal, file };
  Kind kind = Kind::literal;
  std::vector<Expression> arguments;
  // Of a literal: its numbers, flattened, and the lengths of its nested lists, outermost first.
  std::shared_ptr<const std::vector<Number>> numbers;
  std::vector<std::uint64_t> shape;
  // Those of its numbers that depend on parameters, by position.
  std::vector<std::pair<std::size_t, Expression>> computed;
  // Of a file: in the array's type, or for what is expected of floats in doubles.
  std::shared_ptr<const data::Files::Elements> stored;
  std::filesystem::path file;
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

enum class Precision { fast_math, tf32, half, bfloat16, single, half_sums, bfloat16_sums };

// A struct of [types], laid out as C would.
struct Record {
  struct Field {
    std::string name;
    // Of one element. A struct has a lane for each of its bytes.
    ElementType type;
    std::string cpp_type;
    std::shared_ptr<const Record> record;
    Shape shape;
    std::size_t offset = 0;
    // The type is then that of what it points to. It is null unless an array of `args` names it.
    bool is_pointer = false;
    // Of a pointer to an emxArray, that type's name. The other members describe its elements.
    std::string emx_type;
  };

  std::string name;
  std::vector<Field> fields;
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  // Itself, or in a struct within it.
  bool has_pointers = false;
};

// One that the source defines.
struct Enum {
  // With its scope.
  std::string name;
  std::string underlying_type;
  // Nothing for a value that only a compiler could work out.
  std::vector<std::pair<std::string, std::optional<std::int64_t>>> values;
};

// Which part of an output counts, and in what order.
struct Comparison {
  // An element of an output that an extent uses.
  struct Read {
    std::size_t argument = 0;
    std::vector<Expression> index;
  };

  // Empty, or one for each dimension. Their names are the test's parameters, and then `reads`.
  std::vector<Expression> extent;
  std::vector<Read> reads;
  bool any_order = false;
};

// One entry of `object`, `args`, `symbols` or `returns`, as functions take it.
struct Declared {
  std::string name;
  Role role = Role::value;
  // Plain `char` is taken as signed. A struct has a lane for each of its bytes.
  ElementType type;
  // Of one element, as CUDA C++ spells it: "unsigned int", "__half", "float4", "cuComplex".
  std::string cpp_type;
  // Null unless it is a struct.
  std::shared_ptr<const Record> record;
  // "in float x[n]".
  std::string declaration;
  std::size_t rank = 0;
  // Of an array. Always `device` for a kernel's.
  Memory memory = Memory::device;
  // It may start at any element of a larger array, and so lack the alignment of an allocation.
  bool is_slice = false;
  // Its place among the test's `arguments`: one, one for each field, or none for a stream.
  std::size_t first = 0;
  std::size_t count = 0;
  std::optional<Comparison> comparison;
  unsigned line = 0;
  // A value without arguments, whose `cpp_type` is that of the pointer.
  bool is_null = false;
  // The other members describe the integer that it is made of.
  std::shared_ptr<const Enum> enumeration;
  // Of an array that is no parameter: the struct that points to it, and where that pointer lies.
  struct Holder {
    std::string name;
    std::size_t offset = 0;
    bool is_emx = false;
  };
  std::optional<Holder> holder;
  // It goes to the constructor of the test's object.
  bool is_for_object = false;
};

// Numbers of one type, as they are drawn and judged: a scalar or an array, or one field of a struct
// or of an array of structs.
struct Argument {
  // "x", "points.pose.x".
  std::string name;
  Role role = Role::value;
  ElementType type;
  std::string cpp_type;
  // Of all that it is part of.
  std::string declaration;
  // A field's own follow those of its array.
  std::vector<Expression> dimensions;
  // Its place among the test's `declared`.
  std::size_t declared = 0;
  // Of a field: where each of its elements lies within the struct, in row-major order.
  std::vector<std::size_t> offsets;
  // From `inputs`; each adds cases. Empty if the array is not named there.
  std::vector<Source> inputs;
  // A literal or a file.
  std::optional<Source> expected;
  std::optional<Tolerance> tolerance;
  unsigned line = 0;

  [[nodiscard]] bool is_complex() const { return cpp_type.ends_with("Complex") && type.lanes == 2; }
};

// One value of a parameter or a define.
struct Value {
  // Gives one of `numbers`, from other parameters.
  struct Formula {
    std::size_t position = 0;
    std::string text;
    bool is_real = false;
    Expression expression;
  };

  // For reports.
  Setting setting;
  // One number, the lanes of a vector, or the numbers of a struct's fields in order. Empty for a
  // define that is only text.
  std::vector<Number> numbers;
  // As C++ spells it.
  std::string text;
  unsigned line = 0;
  std::vector<Formula> formulas;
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
    // A dimension that is taken from files: `values` has one for each source of `argument`.
    measured,
  };
  std::string name;
  Kind kind = Kind::list;
  std::vector<Value> values;
  Range range;
  std::size_t argument = 0;
  unsigned line = 0;
};

// What the user's functions on the host are for. They are named as their keys are.
enum class Purpose { reference, prepare, check, plant };
inline constexpr std::array kPurposes = {Purpose::reference, Purpose::prepare, Purpose::check,
                                         Purpose::plant};

constexpr const char* key_of(Purpose purpose) {
  return std::array{"reference", "prepare", "check", "plant"}.at(static_cast<std::size_t>(purpose));
}

struct HostFunction {
  enum class Language { compiled, python, octave, fmu };

  // An argument or a parameter of the test, or without a name a constant.
  struct Taking {
    std::string name;
    std::optional<Number> constant;

    bool operator==(const Taking&) const = default;
  };

  std::filesystem::path file;
  // Of an FMU, its file's name.
  std::string function;
  Language language = Language::compiled;
  // Of a reference that does not take the test's arguments just as they are declared.
  std::optional<std::vector<Taking>> arguments;

  [[nodiscard]] bool is_script() const {
    return language == Language::python || language == Language::octave;
  }
};

// A finding that the user knows of, and accepts.
struct Waiver {
  FindingKind kind = FindingKind::race;
  // One of these two says where. The file is the end of a path.
  std::string argument;
  SourceLine at;
  std::string reason;
};

// What the command line adds to every test.
struct Additions {
  // After its own.
  std::vector<std::filesystem::path> include;
  // Its own have priority.
  std::map<std::string, std::string> defines;
  // For a test that names none. It may be empty.
  std::filesystem::path compile_commands;
};

// Paths of files and folders are absolute and normalised, and existed when the suite was read.
struct Test {
  enum class Kind { kernel, entry };
  enum class Origin { suite, call, program };

  // The suite file, as the user would name it from the current folder.
  std::string suite;
  // The folder that holds it.
  std::filesystem::path folder;
  Origin origin = Origin::suite;
  std::string name;
  unsigned line = 0;
  // The line of each key that applies, its own or a default.
  std::map<std::string, unsigned, std::less<>> key_lines;
  // A digest of those keys, their values, its structs and its data files, whatever their lines and
  // spacing.
  std::string definition;
  // Likewise, but only of what the inputs and the wanted outputs depend on.
  std::string data_definition;

  std::vector<std::filesystem::path> sources;
  Kind kind = Kind::kernel;
  // The kernel or the entry, as C++ spells it.
  std::string function;
  // The entry is a member function, of an object that is constructed for it.
  bool has_object = false;
  // Empty if there is none.
  std::string init;
  std::string terminate;
  std::vector<std::filesystem::path> include;
  // One word each, with absolute paths.
  std::vector<std::string> flags;
  std::vector<std::string> libraries;
  // "NAME=VALUE", from the project's own build. They are no parameters.
  std::vector<std::string> macros;
  std::chrono::milliseconds timeout = std::chrono::seconds(60);

  // `object` and `args` in order, then `symbols`, then `returns`.
  std::vector<Declared> declared;
  // The same, with each struct's fields in its place.
  std::vector<Argument> arguments;
  // How C and C++ functions have their arrays. Everything else here goes by index.
  bool is_column_major = false;
  // Of a kernel: one to three each.
  std::vector<Expression> grid;
  std::vector<Expression> block;
  std::optional<Expression> shared;

  // Those of `params`, `cases` and `defines`, then those from files. Expressions name them by
  // position.
  std::vector<Parameter> parameters;
  // The positions of those that have formulas, each after those that it uses.
  std::vector<std::size_t> derived;
  std::optional<Expression> where;

  // Only a call can be without a reference, `expected` and a check. Its outputs are then compared
  // with nothing, and it passes if no other check finds a fault.
  bool has_judge = true;
  std::map<Purpose, HostFunction> helpers;
  std::vector<Precision> precision;
  bool deterministic = false;
  std::vector<Waiver> waivers;

  std::optional<Expression> steps;
  std::optional<std::chrono::duration<double>> deadline;
  // Of a plant that is an FMU.
  std::optional<std::chrono::duration<double>> step_size;

  [[nodiscard]] bool has(Purpose purpose) const { return helpers.contains(purpose); }
  [[nodiscard]] bool declares(Precision wanted) const {
    return std::ranges::count(precision, wanted) > 0;
  }

  // A case's defines, after those of `macros` that they don't replace.
  [[nodiscard]] std::vector<std::string> with_macros(std::vector<std::string> defines) const {
    for (auto macro = macros.rbegin(); macro != macros.rend(); ++macro) {
      const std::string start = macro->substr(0, macro->find('=') + 1);
      if (std::ranges::none_of(defines, [&](const auto& own) { return own.starts_with(start); }))
        defines.insert(defines.begin(), *macro);
    }
    return defines;
  }

  // The line of `key`, or of the test if it has no such key.
  [[nodiscard]] unsigned line_of(std::string_view key) const {
    const auto found = key_lines.find(key);
    return found == key_lines.end() ? line : found->second;
  }
};

}  // namespace sil::suite
