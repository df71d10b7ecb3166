#pragma once

#include "common/cxx/overloads.h"
#include "host/code/build.h"
#include "host/code/convention.h"

namespace sil::code {

// Decides how the test's function is called, from its `overloads` in a C++ source. Sets the call
// and the signature of `called`, and adds the default arguments that it can to the convention.
void choose_call(const suite::Test& test, const std::vector<cxx::Overload>& overloads,
                 Convention& convention, Export& called);

// What to say in place of a compiler that could not choose among the overloads.
std::string explain_no_fit(const suite::Test& test, const std::vector<cxx::Overload>& overloads);

}  // namespace sil::code
