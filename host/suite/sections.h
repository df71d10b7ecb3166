#pragma once

#include "host/suite/code_rules.h"
#include "host/suite/declaration.h"
#include "host/suite/document.h"
#include "host/suite/keys.h"
#include "host/suite/test.h"

// Each function reads one group of keys into a test, and throws MistakeAt. They are called in this
// order.
namespace sil::suite {

// source, kernel, entry, init, terminate, include, flags, libraries, compile_commands, timeout,
// layout. Completes `keys`.
void read_code(Keys& keys, const CodeRules& rules, const Additions& additions, Test& test);
// reference, prepare, check, plant, deadline, step_size.
void read_helpers(const Keys& keys, Test& test);
// object, args, symbols, returns. Gives the texts of the dimensions of each.
using Dimensions = std::vector<std::vector<std::string>>;
Dimensions read_declarations(const Keys& keys, const Records& records, const EnumFinder& find_enum,
                             Test& test);
// memory.
void read_memory(const Keys& keys, Test& test);
// slices.
void read_slices(const Keys& keys, Test& test);
// params, cases, defines.
void read_parameters(const Keys& keys, const Additions& additions, Test& test);
// Adds a parameter for each dimension, or `steps`, that is a bare name which only a file can tell.
void measure_files(const Keys& keys, const Dimensions& dimensions, data::Files& files, Test& test);
// Once all parameters are known: gives the arrays their dimensions, and checks that each scalar has
// a value.
void complete_arguments(const Dimensions& dimensions, Test& test);
// Gives the values of `params` and `cases` their expressions.
void complete_formulas(Test& test);
// Sets what the reference takes, where that is not just `args`.
void match_reference_arguments(const CodeRules& rules, Test& test);
// inputs, expected.
void read_data(const Keys& keys, data::Files& files, Test& test);
// tolerance, compare, precision, deterministic.
void read_comparison(const Keys& keys, Test& test);
// allow.
void read_waivers(const Keys& keys, Test& test);

// An expression on the parameters of `test`, and then on `more_names`. Throws Mistake.
Expression expression_of(std::string_view text, Expression::Arithmetic arithmetic, const Test& test,
                         std::span<const std::string> more_names = {});
// An integer, or an integer expression in quotes.
std::string expression_text_in(const Node& node);

// A number, a boolean, or a string with a constant expression, such as one that TOML cannot hold.
Number number_in(const Node& node);
// Appends such a number of this type to `value`, or a formula for it. Returns its text.
std::string add_number(const Node& node, Scalar scalar, Value& value);
// "NAME=VALUE", with the first value of each, before the test's parameters have been read.
std::vector<std::string> first_defines(const Keys& keys, const Additions& additions);

// The names of what is declared with a role that is `wanted`.
std::vector<std::string> names_of(const Test& test, bool (*wanted)(Role));

// Null if there is none.
Declared* declared_named(Test& test, std::string_view name);

// Nothing unless the node names a data file. `rest` is as for_each_argument gives it.
std::optional<Source> file_source_in(const Node& node, const Test& test, const Argument& argument,
                                     const std::string& rest, bool is_expected, data::Files& files);

}  // namespace sil::suite
