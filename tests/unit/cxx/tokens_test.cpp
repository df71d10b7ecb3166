#include "common/cxx/tokens.h"

#include <gmock/gmock.h>

namespace sil::cxx {
namespace {

using ::testing::ElementsAre;

// With a bar after each.
std::string code_of(std::string_view text, Signs signs = Signs::joined) {
  std::string code;
  for (const Token& token : tokenize(text, signs).code) code.append(token.text) += '|';
  return code;
}

TEST(Tokens, NumbersWordsAndLiteralsAreWhole) {
  EXPECT_EQ(code_of("1'000u+.5e-3f-0x1p+2"), "1'000u|+|.5e-3f|-|0x1p+2|");
  EXPECT_EQ(code_of("caf\\U000000e9 \xC3\xA9$1"), "caf\\U000000e9|\xC3\xA9$1|");
  EXPECT_EQ(code_of(R"--("a\" // b"'\''u8R"x()" /* )x"y)--"),
            R"--("a\" // b"|'\''|u8R"x()" /* )x"|y|)--");
  EXPECT_EQ(code_of("\"open\nnext"), "\"open|next|");
}

TEST(Tokens, SignsAreJoinedOrApart) {
  EXPECT_EQ(code_of("a::k<<<p->n>>=1"), "a|::|k|<<<|p|->|n|>>=|1|");
  EXPECT_EQ(code_of("a::k<<<p->n>>=1", Signs::apart), "a|::|k|<|<|<|p|->|n|>|>|=|1|");
}

TEST(Tokens, CommentsDirectivesAndDeadBranchesAreNoCode) {
  EXPECT_EQ(code_of("a // b \\\n c\n/* d\n */ #define E \\\n f\n#if 0\ng\n#else\nh\n#endif\ni # j"),
            "a|h|i|#|j|");
}

TEST(Tokens, MarkersTellWhereCodeCameFrom) {
  const Tokens tokens = tokenize(R"(a
# 7 "/usr/include/x3.h" 1 3 4

b
# 20 "my \"3\\.cu" 2
#pragma unroll 4
c)");
  const auto origin = [&](std::size_t at) {
    const LineMarker found = tokens.origin_of(at);
    return found.file + ":" + std::to_string(found.line) + (found.is_system_header ? "!" : "");
  };
  EXPECT_EQ(origin(0), ":1");
  EXPECT_EQ(origin(1), "/usr/include/x3.h:8!");
  EXPECT_EQ(origin(2), "my \"3\\.cu:21");
  ASSERT_EQ(tokens.pragmas.size(), 1);
  EXPECT_EQ(tokens.pragmas[0].text, "unroll 4");
  EXPECT_EQ(tokens.pragmas[0].next, 2);
}

TEST(Tokens, ItemsEndAtCommasOutsideBracketsAndTemplates) {
  const Tokens tokens = tokenize("f(a < b, g(c,  d), M<int, V<T>> m, e > 0)");
  std::vector<std::string> items;
  for (const Span item : tokens.items_of(tokens.inside(1))) items.push_back(tokens.spelling(item));
  EXPECT_THAT(items, ElementsAre("a < b", "g(c, d)", "M<int, V<T>> m", "e > 0"));
}

}  // namespace
}  // namespace sil::cxx
