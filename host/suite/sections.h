#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/suite/document.h"
#include "host/suite/keys.h"
#include "host/suite/test.h"

// Each function reads one group of keys into a test, and throws MistakeAt. They are called in this
// order.
namespace sil::suite {

// source, kernel, entry, init, terminate, include, flags, libraries, timeout, reference.
void read_code(const Keys& keys, Test& test);
// params, cases, defines. `test.arguments` must have their names and types.
void read_parameters(const Keys& keys, Test& test);
// inputs, expected.
void read_data(const Keys& keys, Test& test);
// tolerance, precision, deterministic.
void read_comparison(const Keys& keys, Test& test);

// An expression on the parameters of `test`. Throws Mistake.
Expression expression_of(std::string_view text, Expression::Arithmetic arithmetic,
                         const Test& test);

// A number, a boolean, or a string with a constant expression, such as one that TOML cannot hold.
Number number_in(const Node& node);

// The names of the arguments whose role is `wanted`.
std::vector<std::string> names_of(const Test& test, bool (*wanted)(Role));
// Null if there is none.
Argument* argument_named(Test& test, std::string_view name);

}  // namespace sil::suite
