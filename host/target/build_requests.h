#pragma once

#include "host/target/convention.h"
#include "host/target/source_files.h"
#include "proto/sil/agent.pb.h"

// What to ask an agent for. `defines` are a case's.
namespace sil::target {

// With the sizes of bounded arrays, where its source shows such.
Convention convention_of_code(const suite::Test& test, SourceFiles& files);

// Its functions are the kernel or entry, then `init` and `terminate` if the test has them, as
// generated code has the second, then its symbols. For a MATLAB function that is refused, it has
// only files.
v1::BuildRequest request_for_code(const suite::Test& test, const std::vector<std::string>& defines,
                                  SourceFiles& files);

// `function` is in C or C++.
v1::BuildRequest request_for_helper(const suite::Test& test, suite::Purpose purpose,
                                    const suite::HostFunction& function,
                                    const std::vector<std::string>& defines, SourceFiles& files);

}  // namespace sil::target
