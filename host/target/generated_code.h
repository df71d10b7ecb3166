#pragma once

#include "codegen/generate.h"
#include "host/result/coverage.h"
#include "host/suite/test.h"

// Tests whose source is a MATLAB function.
namespace sil::target {

struct GeneratedCode {
  using Paths = std::vector<std::filesystem::path>;

  // If it is set, there are only `origins`.
  std::optional<Finding> refusal;
  // The generated file, which is in the cache, and then the test's that it does not include.
  Paths sources;
  Paths folders;
  // The user's files that it was made from.
  Paths origins;
  std::string function;
  std::string terminate;
  std::vector<std::string> libraries;
};

// Throws std::system_error.
GeneratedCode generated_code_of(const suite::Test& test);

// `name` may be a field's. The type must suit generated code.
codegen::Argument generated_argument(const std::string& name, suite::Role role, ElementType type,
                                     std::vector<std::string> sizes);

// Only hand-written code stays. A .m line that is fused or runs on the host is in no kernel, so it
// would never count as missed.
void leave_out_generated(Coverage& coverage);

// "f.m:7: cause".
std::string text_of(const codegen::Refusal& refusal);

// A run-time error of generated code begins with its file's name and its line.
void add_matlab_line(const suite::Test& test, Finding& finding);

}  // namespace sil::target
