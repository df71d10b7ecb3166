#include "target-agent/tools/device_functions.h"

#include <gmock/gmock.h>

#include <array>
#include <random>

namespace sil::tools {
namespace {

// Each @ stands for __device__, as the preprocessor leaves it. The result is "FIRST-LAST " for
// each.
std::string extents_in(const std::string& source) {
  std::string preprocessed = "# 1 \"a \\\"b.cu\"\n";
  int line = 1;
  for (const char c : source) {
    line += c == '\n' ? 1 : 0;
    preprocessed +=
        c != '@' ? std::string(1, c)
                 : "\n#pragma silpil device\n# " + std::to_string(line) + " \"a \\\"b.cu\"\n";
  }
  std::string text;
  for (const auto& function : find_device_functions(preprocessed)) {
    EXPECT_EQ(function.file(), "a \"b.cu");
    text +=
        std::to_string(function.first_line()) + "-" + std::to_string(function.last_line()) + " ";
  }
  return text;
}

TEST(DeviceFunctions, SpanTheirDefinitions) {
  EXPECT_EQ(extents_in("int host() {}\n@\nint f(int x = {}) {\nreturn '}';\n}"), "3-5 ");
  EXPECT_EQ(extents_in("struct S { @ S() : a{1}, b(2), c{3}\n{\n} };"), "1-3 ");
  EXPECT_EQ(extents_in("@ S& operator=(S) {\n}"), "1-2 ");
  EXPECT_EQ(extents_in("each([=] @ {\n}, [] {\n});"), "1-2 ");
}

TEST(DeviceFunctions, AreNeitherVariablesNorDeclarations) {
  EXPECT_EQ(
      extents_in("@ int f();\nint g() {}\n@ int a[] = {1};\n@ S s{1};\n@ int (*p[])() = {f};"), "");
}

TEST(DeviceFunctions, AreSoughtInAnyText) {
  const std::array<const char*, 14> pieces = {"\n#pragma silpil device\n",
                                              "\n#pragma silpil shared\n",
                                              "\n# 7 \"k.cu\"\n",
                                              "\n# ",
                                              "\"",
                                              "f()",
                                              "{",
                                              "}",
                                              "(",
                                              ")",
                                              "]",
                                              ":",
                                              ";",
                                              "\n"};
  std::mt19937 random(1);
  std::size_t found = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (unsigned count = random() % 24; count > 0; --count)
      text += pieces.at(random() % pieces.size());
    for (const auto& function : find_device_functions(text)) {
      ++found;
      EXPECT_LT(function.last_line(), 100U) << text;
    }
  }
  EXPECT_GT(found, 0U);
}

}  // namespace
}  // namespace sil::tools
