#pragma once

#include "host/code/source.h"

namespace sil::code {

// A mexFunction, from source or in a library. The agent's stand-in for MATLAB's runtime makes an
// mxArray of each argument.
class Mex final : public Source {
 public:
  [[nodiscard]] bool claims(const suite::Test& test) const override {
    return test.kind == suite::Test::Kind::entry && test.function == "mexFunction";
  }
  [[nodiscard]] std::vector<suite::Node> implied_keys(const suite::Test& /*test*/) const override {
    return {{.kind = suite::Node::Kind::string, .key = "layout", .text = "column-major"}};
  }
  void check_arguments(const suite::Test& test) const override;

 private:
  std::optional<Finding> amend(const suite::Test& test, Build& build,
                               SourceFiles& files) const override;
  [[nodiscard]] Convention convention_for(const suite::Test& test, const Build& build,
                                          SourceFiles& files) const override;
};

}  // namespace sil::code
