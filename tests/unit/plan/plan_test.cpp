#include "host/plan/plan.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <set>

#include "tests/unit/suite/suite_folder.h"

namespace sil::plan {
namespace {

using sil::testing::error_of;
using sil::testing::SuiteFolder;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::StartsWith;

const std::string kNamedInput = "\ninputs = { x = 'normal(0, 1)' }";

// Only the core cases.
std::vector<Case> plan(const std::string& keys, std::uint64_t seed = 0) {
  std::vector<Case> cases = cases_of(SuiteFolder().test(keys), seed);
  std::erase_if(cases, std::mem_fn(&Case::is_added));
  return cases;
}

std::int64_t param(const Case& planned, std::size_t position) {
  return std::get<std::int64_t>(planned.params.at(position).second);
}

std::set<std::int64_t> values_of(const std::vector<Case>& cases, std::size_t position = 0) {
  std::set<std::int64_t> values;
  for (const Case& each : cases) values.insert(param(each, position));
  return values;
}

std::string list_to(int count) {
  std::string text = "[";
  for (int i = 1; i <= count; ++i) text += std::to_string(i) + ",";
  return text + "]";
}

template <class T>
std::vector<T> lanes_of(const Argument& scalar) {
  std::vector<T> lanes(scalar.value.size() / sizeof(T));
  std::memcpy(lanes.data(), scalar.value.data(), scalar.value.size());
  return lanes;
}

TEST(Plan, ResolvesEverything) {
  const auto cases = plan(
      R"toml(args = ["float a", "cuComplex c", "uint64_t big", "in int x[n][3]", "out double2 y[n]"]
params = { n = 300, a = 0.1, c = [1, -2], big = "18446744073709551615" }
defines = { T = "unsigned int", B = 128 }
block = ["B", 2]
shared = "4 * n"
inputs = { x = "uniform(-0.5, n / 8)" }
)toml");
  ASSERT_EQ(cases.size(), 1);
  const Case& only = cases[0];
  EXPECT_THAT(only.defines, ElementsAre("T=unsigned int", "B=128"));
  EXPECT_EQ(only.params[1].second, Setting(0.1));
  EXPECT_THAT(lanes_of<float>(only.arguments[0]), ElementsAre(0.1F));
  EXPECT_THAT(lanes_of<float>(only.arguments[1]), ElementsAre(1, -2));
  EXPECT_THAT(lanes_of<std::uint64_t>(only.arguments[2]), ElementsAre(UINT64_MAX));
  EXPECT_THAT(only.arguments[3].shape, ElementsAre(300, 3));
  EXPECT_EQ(only.arguments[3].source->text, "uniform(-0.5, 37.5)");
  EXPECT_EQ(std::get<vectors::Uniform>(only.arguments[3].source->distribution).hi, Number(37.0));
  EXPECT_FALSE(only.arguments[4].source);
  EXPECT_EQ(only.total_bytes, 300 * (12 + 16));
  EXPECT_THAT(only.grid, ElementsAre(2, 1, 1));
  EXPECT_THAT(only.block, ElementsAre(128, 2, 1));
  EXPECT_EQ(only.shared_bytes, 1200);
}

TEST(Plan, CrossesListsAndOrdersByDefinesThenSize) {
  const auto cases = plan(R"toml(params = { n = [9, 2] }
cases = [{ a = 1, b = 10 }, { b = 20, a = 2 }]
defines = { D = [7, 5] }
inputs = { x = ["const(1)", "const(2)"] }
where = "n + a != 11"
)toml");
  std::vector<std::int64_t> seen;
  seen.reserve(cases.size());
  for (const Case& each : cases)
    seen.push_back(param(each, 3) * 1000 + param(each, 0) * 100 + param(each, 1) + param(each, 2));
  EXPECT_THAT(seen,
              ElementsAre(7211, 7211, 7222, 7222, 7911, 7911, 5211, 5211, 5222, 5222, 5911, 5911));
  EXPECT_EQ(cases[1].arguments[1].source->text, "const(2)");
}

TEST(Plan, LaunchesThatCudaRefusesAndEmptyArraysAreLeftToTheRun) {
  const auto cases = plan("params = { n = 0 }\nblock = 2048\ninputs = { x = 'uniform(0, n - 1)' }");
  EXPECT_EQ(cases.at(0).grid[0], 0);
  EXPECT_EQ(cases.at(0).arguments[1].elements, 0);
}

TEST(Plan, MistakesNameTheLineTheCauseAndTheParameters) {
  const std::string bytes = "\nargs = ['inout uint8_t x[n][100]']";
  const std::vector<std::pair<std::string, std::string>> examples = {
      {"grid = '1 / (n - 4)'", "division by zero"},
      {"where = '1 / (n - 4)'", "division by zero"},
      {"block = '-n'", "negative"},
      {"shared = -1", "negative"},
      {"args = ['out int y[n - 5]']", "negative"},
      {"args = ['out int y[n << 30][n << 30]']", "overflows"},
      {"args = ['out char y[n << 60]', 'out char z[n << 60]']", "overflows"},
      {"params = { n = 4, c = 256 }\nargs = ['uint8_t c', 'out int y[1]']", "cannot hold 256"},
      {"params = { n = 4, c = 1.5 }\nargs = ['int c', 'out int y[1]']", "cannot hold 1.5"},
      {"params = { n = 4, c = 7e4 }\nargs = ['half c', 'out int y[1]']", "cannot hold 70000"},
      {"inputs = { x = [1, 2] }", "4 numbers are needed, not 2"},
      {"inputs = { x = [[1, 2], [3, 4], [5, 6]] }\nargs = ['inout int x[2][3]']",
       "nested as [3][2]"},
      {"inputs = { x = 'uniform(n, 1)' }", "lo is above hi"},
      {"inputs = { x = 'uniform(0, inf)' }", "finite"},
      {"inputs = { x = 'normal(0, -1)' }", "negative"},
      {"inputs = { x = 'uniform(0.2, 0.8)' }" + bytes, "no integer"},
      {"inputs = { x = 'uniform(0, 256)' }" + bytes, "cannot hold 256"},
      {"inputs = { x = 'const(-1)' }" + bytes, "cannot hold -1"},
      {"inputs = { x = 'iota(0, 1)' }" + bytes, "cannot hold 399"},
      {"inputs = { x = 'permutation' }" + bytes, "cannot hold 0 to 399"},
  };
  for (const auto& example : examples) {
    EXPECT_THAT(error_of([&] { return plan(example.first); }),
                AllOf(StartsWith("sil.toml:11: "), HasSubstr(example.second), HasSubstr("n = 4")));
  }
  EXPECT_THAT(error_of([] { return plan("where = 'n < 0'\nparams = { n = '1..1000000' }"); }),
              AllOf(StartsWith("sil.toml:11: "), HasSubstr("no case")));
  EXPECT_THAT(error_of([] {
                return plan("params = { n = " + list_to(1001) + ", m = " + list_to(1000) + " }");
              }),
              HasSubstr("more than 1,000,000 cases"));
}

TEST(Ranges, PicksEndsEdgesAndFewLargeValues) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const auto values = values_of(plan("params = { n = '1..1000000' }" + kNamedInput, seed));
    EXPECT_THAT(values, IsSupersetOf({1, 7, 31, 32, 33, 255, 256, 257, 512, 513, 1023, 1024, 1025,
                                      1000000}));
    EXPECT_LE(values.size(), 30);
    EXPECT_LE(std::distance(values.upper_bound(100000), values.end()), 5);
  }
  EXPECT_NE(values_of(plan("params = { n = '1..1000000' }", 1)),
            values_of(plan("params = { n = '1..1000000' }", 2)));
}

TEST(Ranges, FollowTheTestsOwnLaunch) {
  const auto cases =
      plan("params = { n = '1..1000000' }\nblock = 96\ngrid = 'min(ceil_div(n, 5 * 96), 10)'");
  EXPECT_THAT(values_of(cases), IsSupersetOf({95, 96, 97, 192, 479, 480, 481, 4800, 4801}));
}

TEST(Ranges, ShortOnesAreTakenWholeAndExtremeOnesWork) {
  EXPECT_EQ(values_of(plan("params = { n = '3..22' }")).size(), 20);
  EXPECT_THAT(values_of(plan("params = { n = '5000..6000' }")),
              IsSupersetOf({5000, 5119, 5120, 5121, 6000}));
  const auto cases = plan(
      "params = { k = '-9223372036854775808..9223372036854775807', n = 1 }\nwhere = 'k % 2 != 0'");
  EXPECT_THAT(values_of(cases), IsSupersetOf({INT64_MIN + 1, std::int64_t{-1}, INT64_MAX}));
}

TEST(Ranges, SeveralAreSampledSoThatEachPickOccurs) {
  const auto cases = plan("params = { n = '1..4096', m = '1..4096', k = '1..4096' }" + kNamedInput);
  EXPECT_NEAR(cases.size(), 100, 10);
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_THAT(values_of(cases, i),
                IsSupersetOf({1, 7, 31, 32, 33, 255, 256, 257, 1023, 1024, 1025, 4096}));
  }
}

TEST(Ranges, PicksMoveToValuesThatWhereAllows) {
  const auto allowed = [](const std::string& where) {
    return values_of(plan("params = { n = '1..1000000' }\nwhere = '" + where + "'"));
  };
  EXPECT_THAT(allowed("n % 4 == 0"), IsSupersetOf({4, 8, 28, 32, 36, 252, 256, 260, 1000000}));
  EXPECT_GE(allowed("n % 1000 == 0").size(), 12);
  for (const std::int64_t n : allowed("n % 1000 == 0")) EXPECT_EQ(n % 1000, 0);
  EXPECT_THAT(allowed("n % 100000 == 17"), IsSupersetOf({17, 900017}));
  EXPECT_THAT(allowed("(n & (n - 1)) == 0"), IsSupersetOf({1, 512, 524288}));
  EXPECT_THAT(allowed("n == 777777"), ElementsAre(777777));

  const auto pairs = plan(
      "params = { n = '1..4096', m = '1..4096' }\nwhere = 'n % 16 == 0 && m % 8 == 0 && m <= n'");
  EXPECT_GE(pairs.size(), 80);
  for (const Case& each : pairs)
    EXPECT_TRUE(param(each, 0) % 16 == 0 && param(each, 1) % 8 == 0 &&
                param(each, 1) <= param(each, 0));
}

TEST(Distributions, EachMeetsASmallAndALargerSize) {
  const auto cases = plan("params = { n = '1..1000000' }");
  EXPECT_LE(cases.size(), 40);
  std::map<std::string, std::set<std::int64_t>> sizes;
  for (const Case& each : cases) sizes[each.arguments[1].source->text].insert(param(each, 0));
  EXPECT_EQ(sizes.size(), 6);
  for (const auto& [text, met] : sizes) {
    EXPECT_TRUE(met.contains(7)) << text;
    EXPECT_GT(*met.rbegin(), 4096) << text;
  }
}

TEST(Distributions, OnlyThoseThatDifferAddCases) {
  EXPECT_EQ(plan("").size(), 6);
  EXPECT_EQ(plan("args = ['inout int x[n]']").size(), 3);
  const auto bytes = plan("args = ['inout int8_t x[n]']");
  ASSERT_EQ(bytes.size(), 1);
  EXPECT_EQ(bytes[0].arguments[0].source->text, "uniform(-128, 127)");
}

TEST(Keys, DependOnSeedParametersAndArrayNameAlone) {
  const auto key = [](const std::string& keys, std::uint64_t seed = 0) {
    return plan(keys, seed).at(0).source_of(1).key;
  };
  EXPECT_EQ(key(""), key("block = 32\ndefines = { A = 1 }" + kNamedInput));
  EXPECT_EQ(key("params = { n = 4, m = 1 }"), key("params = { m = 1, n = 4 }"));
  EXPECT_NE(key(""), key("", 1));
  EXPECT_NE(key(""), key("params = { n = 5 }"));
  EXPECT_NE(key(""), key("args = ['int n', 'inout float z[n]']"));
  EXPECT_EQ(key(""), 598401421886864822U);
}

TEST(Cases, ShareWhatIsEqualAndNothingElse) {
  const auto cases = plan(
      "params = { n = 4, a = [0.0, -0.0], k = [1, 2] }\n"
      "inputs = { x = 'const(a)' }");
  ASSERT_EQ(cases.size(), 4);
  EXPECT_EQ(&cases[0].arguments[1], &cases[1].arguments[1]);
  EXPECT_EQ(&cases[0].params[0], &cases[3].params[0]);
  EXPECT_NE(cases[0].source_of(1).key, cases[1].source_of(1).key);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto constant = std::get<vectors::Constant>(cases[i].source_of(1).distribution);
    EXPECT_EQ(std::signbit(std::get<double>(constant.value)), i >= 2);
    EXPECT_EQ(std::signbit(std::get<double>(cases[i].params[1].second)), i >= 2);
  }
}

TEST(Ids, AreUniqueAndStable) {
  std::set<std::string> ids;
  const auto cases =
      plan("params = { n = " + list_to(200) + ", m = " + list_to(100) + ", same = [1, 1] }");
  for (const Case& each : cases) ids.insert(each.id);
  EXPECT_EQ(ids.size(), cases.size());
  EXPECT_EQ(plan("", 5).at(0).id, "0efc9e");
  EXPECT_EQ(plan("params = { n = [100, 4] }" + kNamedInput).at(0).id, plan(kNamedInput).at(0).id);
}

TEST(Ids, FindEveryCaseAgain) {
  const auto test = SuiteFolder().test("params = { n = '1..5000', k = '-3..3', a = [1, 2] }");
  for (const Case& each : cases_of(test, 3)) {
    const auto found = find_case(test, 3, each.id);
    ASSERT_TRUE(found) << each.id;
    EXPECT_EQ(found->params, each.params);
    EXPECT_EQ(found->source_of(1).key, each.source_of(1).key);
    EXPECT_EQ(found->arguments[1].source->text, each.arguments[1].source->text);
  }
}

TEST(Ids, ReachValuesThatWereNotPicked) {
  const auto test = SuiteFolder().test("params = { n = '1..5000' }\nwhere = 'n != 78'");
  ASSERT_EQ(ranges_of(test).size(), 1);
  EXPECT_EQ(ranges_of(test)[0].last, 5000);
  const std::vector<Case> all = cases_of(test, 0);
  const Case last = *std::prev(std::ranges::find_if(all, &Case::is_added));
  const std::string code = last.id.substr(0, 6);
  const auto smaller = with_value(test, 0, last, "n", 77);
  ASSERT_TRUE(smaller);
  EXPECT_EQ(smaller->id, code + "-77");
  EXPECT_EQ(smaller->arguments[1].source->text, last.arguments[1].source->text);
  EXPECT_EQ(find_case(test, 0, smaller->id).value().arguments[1].elements, 77);
  EXPECT_FALSE(with_value(test, 0, last, "n", 78));
  EXPECT_FALSE(with_value(test, 0, last, "n", 0));
  for (const char* rest : {"", "-", "-78", "-5001", "-077", "-7-7", "x7"})
    EXPECT_FALSE(find_case(test, 0, code + rest)) << rest;
  EXPECT_FALSE(find_case(test, 0, ""));
}

}  // namespace
}  // namespace sil::plan
