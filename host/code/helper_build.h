#pragma once

#include "common/cxx/overloads.h"
#include "host/code/build.h"
#include "host/code/source_files.h"

namespace sil::code {

// For one of a test's helpers, whose `function` is in C or C++. Throws std::system_error.
Build build_of_helper(const suite::Test& test, suite::Purpose purpose,
                      const suite::HostFunction& function, const std::vector<std::string>& defines,
                      SourceFiles& files);

// As suite::CodeRules has it. A script's function that takes any number of arguments has none.
std::vector<cxx::Overload> overloads_of_helper(const suite::HostFunction& function);

}  // namespace sil::code
