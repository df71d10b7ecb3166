#pragma once

#include "host/code/build.h"
#include "host/code/source_files.h"

namespace sil::code {

// For one of a test's helpers, whose `function` is in C or C++. Throws std::system_error.
Build build_of_helper(const suite::Test& test, suite::Purpose purpose,
                      const suite::HostFunction& function, const std::vector<std::string>& defines,
                      SourceFiles& files);

}  // namespace sil::code
