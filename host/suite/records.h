#pragma once

#include <functional>

#include "host/suite/declaration.h"
#include "host/suite/document.h"

// Structs: how they are declared, and how they become a test's arguments. Everything here throws
// MistakeAt.
namespace sil::suite {

// From the table [types].
Records read_records(const Node& table);

// Adds `declared` to the test, with one argument for it or for each of its fields. These get only
// the dimensions that they have as fields.
void add_declared(Declared declared, Test& test);

// Visits the arguments of `declared` that `node` speaks of. For a struct, a table that
// `names_fields` gives each field its own node; any other node is for all below it, and `rest` then
// names the field within what the node is for.
using Visit = std::function<void(Argument&, const Node& node, const std::string& rest)>;
void for_each_argument(Test& test, const Declared& declared, const Node& node, const Visit& visit,
                       const std::function<bool(const Node&)>& names_fields = {});

// Each emxArray in a struct needs an array of `args` in the struct's role. `dimensions` are the
// struct's own. Throws MistakeAt.
void check_emx_arrays(const Test& test, const Declared& holder,
                      const std::vector<std::string>& dimensions);

}  // namespace sil::suite
