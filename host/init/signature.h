#pragma once

#include "host/init/types.h"

// The part of a draft that follows from a function's signature. All of it throws Undraftable.
namespace sil::init {

// With its name, its `kernel` or `entry`, and what it returns.
Draft start_draft(const Function& function, Types& types);

// Its own, if a suite can spell that.
std::string argument_name(const Declarator& parameter, std::size_t index);
// Of a resolved parameter.
bool is_stream(const Declarator& parameter);

// An array is `in` if it is const, and else `inout`. It has the dimensions that are written.
DraftArgument& add_argument(const Declarator& written, Types& types, Draft& draft);

// Adds a parameter that is no argument, and returns its name, which is `name` if that is free.
std::string add_size(Draft& draft, std::string name, const std::string& value);

// Gives scalars the values that they lack, and checks that there is an output.
void finish_draft(const Types& types, Draft& draft);

std::string toml_string(const std::string& text);

}  // namespace sil::init
