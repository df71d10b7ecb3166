#include <gmock/gmock.h>

#include <random>

#include "tests/unit/suite/suite_folder.h"

namespace sil::suite {
namespace {

using sil::testing::error_of;
using sil::testing::SuiteFolder;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Read, AKernelTest) {
  const SuiteFolder folder;
  const auto test = folder.test(R"toml(kernel = "ns::reduce<unsigned int, (1 + 1)>"
args = ["unsigned n",
        "in const half x[n][2]", "inout float4 y[ceil_div(n, 2)]", "scratch long long int s[1]"]
params = { z = [2, 1], n = "1..1 << 20" }
defines = { T = "float", TILE = [16, 32] }
block = ["TILE", 2]
timeout = "1.5s"
tolerance = { y = { rel = 1e-3, ulp = 2 } }
precision = ["tf32", "float"]
deterministic = true
)toml");
  EXPECT_EQ(test.function, "ns::reduce<unsigned int, (1 + 1)>");
  EXPECT_THAT(test.sources, ElementsAre(folder.path() / "k.cu"));
  EXPECT_EQ(test.helpers.at(Purpose::reference).file, folder.path() / "r.cpp");
  EXPECT_EQ(test.line, 10);
  EXPECT_EQ(test.line_of("grid"), 5);
  EXPECT_EQ(test.line_of("block"), 16);
  EXPECT_EQ(test.timeout.count(), 1500);
  EXPECT_THAT(test.precision, ElementsAre(Precision::tf32, Precision::single));
  EXPECT_TRUE(test.deterministic);

  std::vector<std::string> types;
  types.reserve(test.arguments.size());
  for (const Argument& argument : test.arguments) types.push_back(argument.cpp_type);
  EXPECT_THAT(types, ElementsAre("unsigned int", "__half", "float4", "long long"));
  EXPECT_EQ(test.arguments[1].line, 13);
  EXPECT_EQ(test.arguments[1].dimensions.size(), 2);
  EXPECT_EQ(test.arguments[2].type, (ElementType{Scalar::f32, 4}));
  EXPECT_EQ(test.arguments[2].tolerance->rel, 1e-3);
  EXPECT_FALSE(test.arguments[2].tolerance->abs);
  EXPECT_EQ(test.arguments[3].role, Role::scratch);

  std::vector<std::string> names;
  names.reserve(test.parameters.size());
  for (const Parameter& parameter : test.parameters) names.push_back(parameter.name);
  EXPECT_THAT(names, ElementsAre("z", "n", "T", "TILE"));
  EXPECT_EQ(test.parameters[1].range.last, 1 << 20);
}

TEST(Read, DefaultsThatDoNotApplyAreIgnored) {
  const auto test = SuiteFolder().test(R"toml(entry = "f"
returns = "float total"
memory = { y = "device" }
inputs = { x = [1, 2, 3, nan] }
expected = { y = [1, 2, 3, 4], total = 6 }
)toml");
  EXPECT_EQ(test.kind, suite::Test::Kind::entry);
  EXPECT_TRUE(test.grid.empty());
  EXPECT_FALSE(test.has(Purpose::reference));
  EXPECT_EQ(test.declared[1].memory, Memory::host);
  EXPECT_EQ(test.declared[2].memory, Memory::device);
  EXPECT_EQ(test.arguments.back().role, Role::result);
  EXPECT_THAT(*test.arguments.back().expected->numbers, ElementsAre(Number(std::int64_t{6})));
}

TEST(Read, SlicesAreAllArraysOrThoseNamed) {
  const SuiteFolder folder;
  const auto slices_of = [](const suite::Test& test) {
    std::string names;
    for (const Declared& declared : test.declared) names += declared.is_slice ? declared.name : "";
    return names;
  };
  EXPECT_EQ(slices_of(folder.test("slices = true")), "xy");
  EXPECT_EQ(slices_of(folder.test("slices = false")), "");
  EXPECT_EQ(slices_of(folder.test("slices = ['y']")), "y");
  std::string suite = SuiteFolder::kDefaults;
  suite.insert(suite.find("[tests.t]"), "slices = ['x', 'w']\n");
  EXPECT_THAT(error_of([&] { return folder.read(suite); }),
              StartsWith(R"(sil.toml:10: "slices" names "w", which is not an array of any test)"));
  const auto tests = folder.read(suite + "[tests.u]\nargs = ['inout int w[n]']");
  EXPECT_EQ(slices_of(tests.at(0)) + slices_of(tests.at(1)), "xw");
}

TEST(Read, ADefaultMayNameAnArrayOfOnlySomeTests) {
  const SuiteFolder folder;
  const std::string suite =
      std::string(SuiteFolder::kDefaults) + "[defaults.inputs]\nw = 'const(1)'\n";
  EXPECT_THAT(error_of([&] { return folder.read(suite); }),
              StartsWith(R"(sil.toml:12: "inputs" names "w")"));
  const auto tests = folder.read(suite + "[tests.a]\nargs = ['inout int w[n]']");
  ASSERT_EQ(tests.size(), 2);
  EXPECT_EQ(tests[0].name, "t");
  EXPECT_EQ(tests[1].arguments[0].inputs.size(), 1);
}

TEST(Read, GlobsAndFlagsStartAtTheSuite) {
  const SuiteFolder folder;
  for (const char* name : {"a [1]/b.cu", "a [1]/a.cu", "a [1]/pre.h"}) folder.add(name);
  folder.add("a [1]/r.cpp");
  const std::filesystem::path root = folder.path() / "a [1]";
  const auto test =
      read_suite(std::string(SuiteFolder::kDefaults) + R"toml(source = ["b.cu", "*.cu", "../k.cu"]
include = "./"
flags = ["-Iinc", "-I", "../up", "-include pre.h", "-include", "cstdio", "-O3 -DX=a - b", "--include-path=/a,b"]
)toml",
                 "sil.toml", root, code::rules())
          .at(0);
  EXPECT_THAT(test.sources, ElementsAre(root / "b.cu", root / "a.cu", folder.path() / "k.cu"));
  EXPECT_THAT(test.include, ElementsAre(root));
  EXPECT_THAT(test.flags,
              ElementsAre("-I" + (root / "inc").string(), "-I", (folder.path() / "up").string(),
                          "-include", (root / "pre.h").string(), "-include", "cstdio", "-O3",
                          "-DX=a - b", "--include-path=/a," + (root / "b").string()));
}

TEST(Read, AByteOrderMarkAndCrLfChangeNothing) {
  std::string text = "\xEF\xBB\xBF";
  for (const char c :
       std::string(SuiteFolder::kDefaults) + "# \xC3\xA9 ....................\nblock = 3\n") {
    text += c == '\n' ? "\r\n" : std::string(1, c);
  }
  EXPECT_EQ(SuiteFolder().read(text).at(0).line_of("block"), 12);
}

void expect_refused(const std::vector<std::pair<std::string, std::string>>& examples,
                    int line = 11) {
  const SuiteFolder folder;
  for (const auto& example : examples) {
    EXPECT_THAT(
        error_of([&] { return folder.test(example.first); }),
        AllOf(StartsWith("sil.toml:" + std::to_string(line) + ": "), HasSubstr(example.second)))
        << example.first.substr(0, 100);
  }
}

TEST(Read, MistakesNameTheLineAndTheCause) {
  expect_refused({
      {"gird = 1", R"(unknown key "gird"; did you mean "grid"?)"},
      {"grid = 1.5", "needs an integer or an expression"},
      {"grid = [1, 1, 1, 1]", "one to three"},
      {"grid = 'm'", R"(unknown name "m")"},
      {"grid = 'T'\ndefines = { T = 'float' }", "not a number"},
      {"grid = ", "not valid TOML"},
      {"kernel = \xE2\x80\x9Ck\xE2\x80\x9D", "curly quote"},
      {"grid = 'min(n,\xC2\xA0n)'", "no-break space"},
      {"args = ['out\xC2\xA0int y[n]']", "no-break space"},
      {"source = 'none.cu'", R"(no file "none.cu")"},
      {"source = 'x*.cu'", "no file matches"},
      {"source = []", "names no file"},
      {"source = 'k.txt'", "not a .cu"},
      {"include = 'none'", "no folder"},
      {"flags = ['-I']", "needs a path"},
      {"libraries = ['-lm']", "not a library name"},
      {"kernel = 'k(); int x'", "not a C++ function name"},
      {"kernel = 'k<1>x'", "not a C++ function name"},
      {"kernel = 'k<\"a\">'", "not a C++ function name"},
      {"kernel = ''", "not a C++ function name"},
      {"entry = 'f'\nkernel = 'k'", "not both"},
      {"init = 'f'", R"(only with "entry")"},
      {"grid = 1\nentry = 'f'", R"(only with "kernel")"},
      {"memory = { z = 'host' }\nentry = 'f'", "not an array"},
      {"slices = ['n']", "not an array"},
      {"slices = 1", "a list of arrays"},
      {"returns = 'out float r[1]'\nentry = 'f'", "declares a scalar"},
      {"reference = 'r.cpp'", "file:function"},
      {"timeout = 2", "with its unit"},
      {"timeout = '0s'", "from 1 ms"},
      {"timeout = 'nans'", "from 1 ms"},
      {"args = ['float y[n]']", "its role"},
      {"args = ['out float y']", "y[1]"},
      {"args = ['out float* y']", "pointer"},
      {"args = ['out flaot y[n]']", R"(did you mean "float"?)"},
      {"args = ['out float y[n']", "is missing"},
      {"args = ['out float y[]']", "needs a size"},
      {"args = ['unsigned int']", "a type and a name"},
      {"args = ['int n', 'out int n[1]']", "two arguments"},
      {"args = ['float a', 'out int y[1]']", R"("float a" has no value)"},
      {"args = ['in float x[n]']", "has no output"},
      {"params = { n = '9..1' }", "is empty"},
      {"params = { n = '1...5' }", "not a range"},
      {"params = { n = [] }", "empty list"},
      {"params = { n = ['1..5', 9] }", "stands alone"},
      {"params = { n = 1, x = 2 }", "not a scalar"},
      {"params = { n = 1, c = 2 }\nargs = ['float2 c', 'out int y[1]']", "a list of 2 numbers"},
      {"cases = [{ n = 1 }]", "already has a value, on line 8"},
      {"cases = [{ a = 1 }, { b = 1 }]", "lacks"},
      {"defines = { 'A B' = 1 }", "not a C++ name"},
      {R"(defines = { A = "1\n#error" })", "one line"},
      {"inputs = { y = 'const(0)' }", "not an in or inout array"},
      {"inputs = { x = 'unifrom(0, 1)' }", R"(did you mean "uniform"?)"},
      {"inputs = { x = 'uniform(0)' }", "uniform(lo, hi)"},
      {"inputs = { x = [[1, 2], [3]] }", "differ in length"},
      {"inputs = { x = [1e39] }", "cannot hold"},
      {"expected = { y = [1] }", "must name every input"},
      {"expected = {}\ninputs = { x = 'const(1)' }", "lacks the output"},
      {"tolerance = { x = 'exact' }", "not an output"},
      {"tolerance = { y = {} }", "any of abs"},
      {"tolerance = { y = { abs = -1 } }", "not negative"},
      {"tolerance = { y = { rel = inf } }", "finite"},
      {"tolerance = { y = { rel = nan } }", "finite"},
      {"tolerance = { y = { differing = 5 } }", "from 0 to 1"},
      {"tolerance = { y = { rtol = 1 } }", R"(did you mean "rel"?)"},
      {"precision = 'fastmath'", R"(did you mean "fast-math"?)"},
      {"deterministic = 'yes'", "true or false"},
  });
}

TEST(Read, MistakesInStructsHelpersAndLoopsAreNamed) {
  const std::string pose = "args = ['Pose p', 'out float y[1]']\n";
  const std::string types = "\n[types]\nPose = ['float x', 'int k[2]']";
  expect_refused({
      {"source = 'k.f90'", "is not a .cu, .cuh, .h, .hpp, .cpp, .cc, .cxx, .c, .m,"},
      {"source = 'k.ptx'", R"(there is no file "k.ptx")"},
      {"args = ['cudaStream_t s', 'out float y[1]']", R"(only an "entry" takes a stream)"},
      {"symbols = ['float gain']", "declared as an array"},
      {"layout = 'column'", R"(did you mean "column-major"?)"},
      {"plant = 'r.cpp:p'", R"("plant" applies only with "steps")"},
      {"deadline = 2", "a time with its unit"},
      {"check = 'r.txt:f'", "is not a C, C++, CUDA, .py or .m file"},
      {"compare = { y = { extent = ['x[0]'] } }", "one number of an output"},
      {"compare = { y = { extent = ['n', 'n'] } }", "one expression for each dimension"},
      {"compare = { y = { order = 'sorted' } }", R"(can only be "any")"},
      {"inputs = { x = 'd.npz:x' }", R"(there is no file "d.npz")"},
  });
  expect_refused(
      {
          {"[types]\nA = ['B b']\nB = ['A a']", "holds itself"},
          {"[types]\nA = ['float x', 'int x']", "two fields are named"},
          {"[types]\nA = ['float x[1 << 40]']", "at most 16 MiB"},
          {"[types]\nfloat = ['int x']", "can't name a struct"},
          {pose + "params = { p = { x = 1 } }" + types, "p.k has no value"},
          {pose + "params = { p = { x = 1, k = [1, 2, 3] } }" + types,
           "p.k needs 2 numbers, not 3"},
          {pose + "params = { p = { y = 1, k = 0 } }" + types, R"(Pose has no field "y")"},
      },
      12);
}

TEST(Read, AbsurdNestingIsRefused) {
  std::string dotted;
  for (int i = 0; i < 100000; ++i) dotted += "'a'.";
  expect_refused({{dotted + "a = 1", "nested more than"},
                  {"[" + dotted + "a]", "nested more than"},
                  {R"(x = { s = """a"""", )" + dotted + "a = 1 }", "nested more than"},
                  {"grid = " + std::string(100000, '['), "nested"}});
}

TEST(Read, ASuiteNeedsTests) {
  const SuiteFolder folder;
  EXPECT_THAT(error_of([&] { return folder.read(""); }),
              StartsWith("sil.toml:1: there is no test"));
  EXPECT_THAT(error_of([&] { return folder.read("[test.a]"); }),
              HasSubstr(R"(did you mean "tests"?)"));
  EXPECT_THAT(error_of([&] { return folder.read("[tests.a]\nkernel = 'k'"); }),
              HasSubstr(R"(needs "reference" or "expected")"));
}

TEST(Read, DamagedSuitesAreReadOrRefused) {
  const SuiteFolder folder;
  const std::string sound =
      std::string(SuiteFolder::kDefaults) + R"toml(cases = [{ a = 1.5e3 }, { a = 0x10 }]
inputs = { x = ["uniform(0, n - 1)", "permutation"] }
defines.T = """float"""
flags = ['-I', 'a'] # note
tolerance = { y = { abs = 1e-3 } }
)toml";
  ASSERT_EQ(folder.read(sound).size(), 1);
  const std::string alphabet = "[]{}=,.\"'\\#\n\r -+:_0159aeTZnx()<\xC3\xA9";
  std::mt19937 random(1);
  for (int i = 0; i < 20000; ++i) {
    std::string text = sound;
    for (unsigned edits = 1 + random() % 3; edits > 0; --edits) {
      const std::size_t at = random() % text.size();
      const std::size_t removed = random() % 3;
      const std::size_t added = random() % 2;
      text.replace(at, removed, added, alphabet[random() % alphabet.size()]);
    }
    const std::string error = error_of([&] { return folder.read(text); });
    ASSERT_TRUE(error == "no error" || error.starts_with("sil.toml:")) << error;
  }
}

}  // namespace
}  // namespace sil::suite
