// What holds for the lexer and the outliner whatever bytes they get.
#include <gmock/gmock.h>

#include <random>

#include "common/cxx/outline.h"
#include "common/cxx/overloads.h"

namespace sil::cxx {
namespace {

constexpr int kRounds = 3000;

std::string random_text(std::mt19937& random) {
  static const Tokens kPieces = tokenize(
      "( ) { } [ ] < > >> <<< ; , : :: = ? . f T R u 1 1e + struct namespace operator template");
  static const std::vector<std::string> kOthers = {
      "f() {",  "\"",        "'",          "/*",           "*/",         "//",
      "\\",     "\n",        "\r\n",       "\n# 3 \"",     "\n#pragma ", "\n#if 0\n",
      "\n#if ", "\n#else\n", "\n#endif\n", "\n#include <", "\n#define "};
  std::string text;
  for (unsigned left = random() % 60; left > 0; --left) {
    const unsigned choice = random() % 16;
    if (choice == 0) text += static_cast<char>(random());
    if (choice == 1) text += kOthers[random() % kOthers.size()];
    if (choice > 1) text += kPieces[random() % kPieces.code.size()].text;
    if (choice > 6) text += ' ';
  }
  return text;
}

TEST(AnyText, IsCoveredByItsTokens) {
  std::mt19937 random(1);
  for (int round = 0; round < kRounds; ++round) {
    const std::string text = random_text(random);
    for (std::string_view rest = text; !rest.empty();) {
      const Token token = first_token_of(rest, round % 2 == 0 ? Signs::joined : Signs::apart);
      ASSERT_TRUE(!token.text.empty() && token.text.data() == rest.data()) << text;
      ASSERT_LE(token.text.size(), rest.size()) << text;
      rest.remove_prefix(token.text.size());
    }
  }
}

TEST(AnyText, KeepsAllItsCodeInPlace) {
  std::mt19937 random(2);
  for (int round = 0; round < kRounds; ++round) {
    const std::string text = random_text(random);
    const Tokens tokens = tokenize(text);
    std::string rest = text;
    const auto strike = [&](std::string_view piece) {
      rest.replace(piece.data() - text.data(), piece.size(), piece.size(), ' ');
    };
    for (std::size_t at = 0; at < tokens.code.size(); ++at) {
      const Token& token = tokens[at];
      ASSERT_EQ(rest.substr(token.offset, token.text.size()), token.text) << text;
      ASSERT_EQ(token.line, 1 + std::count(text.data(), token.text.data(), '\n')) << text;
      ASSERT_EQ(tokens[token.partner].partner, at) << text;
      strike(token.text);
    }
    for (const Comment& comment : tokens.comments) strike(comment.text);
    const auto is_blank = [](unsigned char c) { return c <= ' ' || c == '\\'; };
    ASSERT_TRUE(text.find('#') != std::string::npos || std::ranges::all_of(rest, is_blank)) << text;
  }
}

TEST(AnyText, HasOnlyOverloadsAndEnumsOfTheirName) {
  std::mt19937 random(4);
  int found = 0;
  for (int round = 0; round < kRounds; ++round) {
    const std::string text = (round % 2 == 0 ? "enum T " : "") + random_text(random);
    const Tokens tokens = tokenize(text);
    for (const Overload& each : overloads_of(tokens, "f")) {
      ASSERT_THAT(each.text, ::testing::HasSubstr("f")) << text;
      ++found;
    }
    if (const auto each = enumeration_named(tokens, "T")) {
      ASSERT_TRUE(each->name.ends_with("T")) << text;
    }
  }
  EXPECT_GT(found, 0);
}

TEST(AnyText, HasAnOutlineInOrder) {
  std::mt19937 random(3);
  int functions = 0;
  for (int round = 0; round < kRounds; ++round) {
    const std::string text = random_text(random);
    const Tokens tokens = tokenize(text);
    const std::vector<Declaration> outline = outline_of(tokens);
    std::size_t reached = 0;
    for (const Declaration& each : outline) {
      ASSERT_TRUE(reached <= each.head.first && each.head.end <= tokens.code.size()) << text;
      ASSERT_TRUE(!each.parameters || tokens[*each.parameters] == "(") << text;
      ASSERT_TRUE(!each.body || tokens[*each.body] == "{") << text;
      ASSERT_TRUE(!each.parent || outline.at(*each.parent).body.value() < each.head.first) << text;
      reached = each.head.end;
      functions += each.defines_function() ? 1 : 0;
    }
  }
  EXPECT_GT(functions, 50);
}

TEST(AnyText, MayNestWithoutEnd) {
  const std::string text = std::string(20000, '{') + std::string(20000, '}') + "void f() {}";
  EXPECT_EQ(outline_of(tokenize(text)).back().name, "f");
}

}  // namespace
}  // namespace sil::cxx
