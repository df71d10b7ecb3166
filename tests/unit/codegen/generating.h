#pragma once

#include <gmock/gmock.h>

#include "codegen/generate.h"
#include "common/os/files.h"

namespace sil::codegen {

// Generates code for `function y = f(x, v, s)`, of doubles: an n by m matrix, a column and a
// scalar.
class Generating : public ::testing::Test {
 protected:
  [[nodiscard]] Generated from_file(const std::string& text) const {
    const std::filesystem::path file = folder_.path() / "f.m";
    os::write_file(file, text);
    return generate({.sources = {file},
                     .arguments = {{.name = "x", .is_input = true, .sizes = {"n", "m"}},
                                   {.name = "v", .is_input = true, .sizes = {"n"}},
                                   {.name = "s", .is_input = true, .is_value = true},
                                   {.name = "y", .is_output = true, .sizes = {"p", "q"}}},
                     .use = Request::Use::library});
  }

  // `body` starts at line 2.
  [[nodiscard]] Generated from(const std::string& body) const {
    return from_file("function y = f(x, v, s)\n" + body + "\nend\n");
  }

  os::TemporaryFolder folder_;
};

}  // namespace sil::codegen
