#pragma once

#include "host/code/kind.h"

namespace sil::code {

// CUDA C++, C++ and C, which a target compiles as they are. The kinds that also end in a C++
// compiler or linker derive from it, and change one step of the build or more.
class Source : public Kind {
 public:
  [[nodiscard]] std::vector<std::string> extensions() const override {
    return {".cu", ".cuh", ".h", ".hpp", ".cpp", ".cc", ".cxx", ".c"};
  }
  [[nodiscard]] CodeToBuild to_build(const suite::Test& test,
                                     const std::vector<std::string>& defines,
                                     SourceFiles& files) const final;
  [[nodiscard]] std::optional<LineRange> definition_in(const suite::Test& test,
                                                       const std::filesystem::path& file,
                                                       const std::string& text) const override;
  void explain_build_error(const suite::Test& test, const std::vector<std::string>& defines,
                           Finding& finding) const final;

 protected:
  // The first step. `build` is as the suite describes it, and may be given other sources, exports
  // and settings. Returns why it can't be built, if that is so.
  virtual std::optional<Finding> amend(const suite::Test& /*test*/, Build& /*build*/,
                                       SourceFiles& /*files*/) const {
    return std::nullopt;
  }

  // The second step, when it is known which source defines each export.
  [[nodiscard]] virtual Convention convention_for(const suite::Test& test, const Build& /*build*/,
                                                  SourceFiles& /*files*/) const {
    return as_declared(test);
  }
};

// As suite::CodeRules has it. Throws std::system_error.
std::optional<cxx::Enumeration> enumeration_in(const suite::Test& test,
                                               const std::vector<std::string>& defines,
                                               const std::string& name);

}  // namespace sil::code
