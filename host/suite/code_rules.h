#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/cxx/overloads.h"
#include "host/suite/keys.h"
#include "host/suite/test.h"

namespace sil::suite {

// What the kinds of code under test ask of a suite. Those are in host/code, which builds on this
// folder, so the reader is given code::rules(). Its checks throw MistakeAt.
class CodeRules {
 public:
  virtual ~CodeRules() = default;

  // Of the files that `source` may name, in the order in which a message lists them.
  [[nodiscard]] virtual const std::vector<std::string>& extensions() const = 0;
  // Keys for a test that lacks them. Only its sources have been read, and its function if it names
  // one.
  [[nodiscard]] virtual std::vector<Node> implied_keys(const Test& test) const = 0;
  // Checks a test whose sources, function and layout have been read, and reads a kind's own keys.
  virtual void read_keys(const Keys& keys, Test& test) const = 0;
  // Checks a test whose `args`, `symbols` and `returns` have been read, but for their dimensions.
  virtual void check_arguments(const Test& test) const = 0;

  // The rest reads the user's code.

  // Adds the includes, macros, flags, libraries and further sources that a compile_commands.json
  // has for the test's sources. Throws Mistake.
  virtual void follow_build(const std::filesystem::path& /*compile_commands*/,
                            Test& /*test*/) const {}
  // As the test's sources have it under these defines.
  [[nodiscard]] virtual std::optional<cxx::Enumeration> enumeration_in(
      const Test& /*test*/, const std::vector<std::string>& /*defines*/,
      const std::string& /*name*/) const {
    return std::nullopt;
  }
  // As the function's file plainly has them, in any language.
  [[nodiscard]] virtual std::vector<cxx::Overload> overloads_of(
      const HostFunction& /*function*/) const {
    return {};
  }
};

// That of "libfoo.so.1.2" is ".so".
bool has_extension_among(const std::filesystem::path& file,
                         const std::vector<std::string>& extensions);

}  // namespace sil::suite
