#pragma once

#include "host/target/convention.h"
#include "host/target/source_files.h"
#include "proto/sil/agent.pb.h"

// What to ask an agent for. `defines` are a case's.
namespace sil::target {

struct CodeToBuild {
  // Its functions are the kernel or entry, then `init` and `terminate` if the test has them, as
  // generated code has the second, then its symbols. Its files are those that the suite names.
  v1::BuildRequest request;
  // With the sizes of bounded arrays and with gpuArrays, where its source shows such.
  Convention convention;
  // Why no code can be generated from its MATLAB function. The request then has only files.
  std::optional<Finding> refusal;
};

CodeToBuild code_of(const suite::Test& test, const std::vector<std::string>& defines,
                    SourceFiles& files);

// `function` is in C or C++.
v1::BuildRequest request_for_helper(const suite::Test& test, suite::Purpose purpose,
                                    const suite::HostFunction& function,
                                    const std::vector<std::string>& defines, SourceFiles& files);

}  // namespace sil::target
