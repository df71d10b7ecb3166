#pragma once

#include "host/suite/test.h"
#include "host/target/source_files.h"
#include "proto/sil/agent.pb.h"

// What to ask an agent for. `defines` are a case's.
namespace sil::target {

// Its functions are the kernel or entry, then `init` and `terminate` if the test has them.
v1::BuildRequest request_for_code(const suite::Test& test, const std::vector<std::string>& defines,
                                  SourceFiles& files);

v1::BuildRequest request_for_reference(const suite::Test& test,
                                       const std::vector<std::string>& defines, SourceFiles& files);

}  // namespace sil::target
