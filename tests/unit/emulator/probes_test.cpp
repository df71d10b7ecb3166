#include "target-agent/emulator/toolchain/probes.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

namespace sil::emulator {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::string with_probes(const std::string& text, v1::BranchTable& table) {
  const auto client_path_of = [](const std::string& file) { return file == "k.cu" ? file : ""; };
  return add_probes("# 1 \"k.cu\"\n" + text, client_path_of, table);
}

// "LINE: IF_TRUE / IF_FALSE" for each condition that has code behind it.
std::vector<std::string> arms_in(const std::string& text) {
  v1::BranchTable table;
  with_probes(text, table);
  std::vector<std::string> arms;
  for (const v1::BranchTable::Condition& each : table.conditions()) {
    if (each.if_true().first() + each.if_false().first() == 0) continue;
    arms.push_back(fmt::format("{}: {}-{} / {}-{}", each.line(), each.if_true().first(),
                               each.if_true().last(), each.if_false().first(),
                               each.if_false().last()));
  }
  return arms;
}

TEST(Probes, KnowTheLinesBehindEachWay) {
  EXPECT_THAT(arms_in(R"(__global__ void k(int n, int* y) {
    if (n < 0) return;
    if (!y[0]) {
      y[1] = 1;
      y[2] = 2;
    } else if (y[3] > 1 && y[4] > 2)
      do y[5]++; while (y[5] < 3);
    for (int i = 0; i < n; ++i)
      y[i] = i == 3 ? 1
                    : 2;
  })"),
              ElementsAre("2: 0-0 / 3-10", "3: 6-7 / 4-5", "6: 7-7 / 0-0", "8: 9-10 / 0-0",
                          "9: 9-9 / 10-10"));
}

TEST(Probes, GiveALabelNoLinesThatAnotherFallsInto) {
  EXPECT_THAT(arms_in(R"(__device__ int f(int x) {
    switch (x) {
      case 1: x = 5;
      case 2: return x;
      case 3: { x = 6; break; }
      default:
        x = 0;
    }
  })"),
              ElementsAre("2: 3-3 / 0-0", "2: 5-5 / 0-0", "2: 0-0 / 7-7"));
}

TEST(Probes, LeaveHostCodeOthersFilesAndAssertionsAlone) {
  EXPECT_THAT(arms_in("int f(int x) { if (x) x = 1; }\n"
                      "__device__ void g(int x) { (x > 0 ? void(0) : __assert_fail()); }\n"
                      "# 1 \"other.h\"\n__device__ int h(int x) { if (x) x = 1; }"),
              IsEmpty());
}

TEST(Probes, KeepTheLinesAndBracketsOfAnyText) {
  const std::vector<std::string> pieces = {
      "if (", "for (", "while (", "switch (", "case", "default", "else", "do", "return", "break",
      "(",    ")",     ")",       "{",        "}",    "[",       "]",    ";",  ";",      ",",
      ":",    "?",     "<",       ">",        "==",   "&&",      "!",    "=",  "x",      "\n"};
  std::mt19937 random(2);
  for (int round = 0; round < 20000; ++round) {
    std::string text = "__device__ void f() { ";
    for (unsigned left = random() % 30; left > 0; --left)
      text += pieces[random() % pieces.size()] + " ";
    text += "}";
    v1::BranchTable table;
    const std::string probed = with_probes(text, table);
    const auto added = [&](char sign) {
      return std::ranges::count(probed, sign) - std::ranges::count(text, sign);
    };
    ASSERT_EQ(added('\n'), 1) << text;
    ASSERT_EQ(added('('), added(')')) << text;
  }
}

}  // namespace
}  // namespace sil::emulator
