#pragma once

#include "host/code/source.h"

namespace sil::code {

// A MATLAB function. CUDA is generated from it into the cache, and is then built as source.
class Matlab final : public Source {
 public:
  [[nodiscard]] std::vector<std::string> extensions() const override { return {".m"}; }
  [[nodiscard]] std::vector<suite::Node> implied_keys(const suite::Test& /*test*/) const override {
    return {{.kind = suite::Node::Kind::string, .key = "layout", .text = "column-major"}};
  }
  void read_keys(const suite::Keys& keys, suite::Test& test) const override;
  void check_arguments(const suite::Test& test) const override;
  [[nodiscard]] std::optional<LineRange> definition_in(const suite::Test& test,
                                                       const std::filesystem::path& file,
                                                       const std::string& text) const override;
  void add_lines(const suite::Test& test, Finding& finding) const override;
  void trim(Coverage& coverage) const override;
  [[nodiscard]] std::optional<std::string> why_no_mutants() const override {
    return "its CUDA is generated";
  }

 private:
  std::optional<Finding> amend(const suite::Test& test, Build& build,
                               SourceFiles& files) const override;
  [[nodiscard]] Convention convention_for(const suite::Test& test, const Build& build,
                                          SourceFiles& files) const override;
};

}  // namespace sil::code
