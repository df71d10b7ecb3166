// The kinds are reached as the rest of the host reaches them: through a suite and kind_of().
#include <gmock/gmock.h>

#include "host/code/helper_build.h"
#include "host/code/kind.h"
#include "tests/unit/suite/suite_folder.h"

namespace sil::code {
namespace {
using sil::testing::error_of;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;
using Use = Export::Use;
using Names = std::vector<std::string>;

class Kinds : public ::testing::Test {
 protected:
  Kinds() { ::setenv("SIL_CACHE_DIR", at("cache").c_str(), 1); }

  [[nodiscard]] std::filesystem::path at(const std::string& name) const {
    return folder_.path() / name;
  }
  CodeToBuild code_of(const std::string& keys, const Names& defines = {}) {
    const suite::Test test = folder_.test(keys);
    return kind_of(test).to_build(test, defines, files_);
  }
  [[nodiscard]] std::string mistake_in(const std::string& keys) const {
    return error_of([&] { return folder_.test(keys); });
  }

  sil::testing::SuiteFolder folder_;
  SourceFiles files_;
};

template <class Item, class Member, class Owner>
std::vector<Member> each(const std::vector<Item>& items, Member Owner::*member) {
  std::vector<Member> values;
  values.reserve(items.size());
  for (const Item& item : items) values.push_back(item.*member);
  return values;
}

Names names_in(const CodeToBuild& code) {
  return each(code.convention.parameters, &suite::Declared::name);
}

TEST_F(Kinds, AFileThatNoKindTakesIsRefusedWithAllThatAre) {
  EXPECT_EQ(
      mistake_in(R"(source = "k.f90")"),
      R"(sil.toml:11: "k.f90" is not a .cu, .cuh, .h, .hpp, .cpp, .cc, .cxx, .c, .m, .ptx, .cubin, .fatbin, .so or .a file)");
}

TEST_F(Kinds, SourceIsBuiltAsTheSuiteSays) {
  const CodeToBuild code = code_of(R"(flags = ["-O3", "-Iinc"])", {"N=2"});
  EXPECT_EQ(code.build.product, Build::Product::kernels);
  EXPECT_THAT(code.build.sources, ElementsAre(at("k.cu")));
  EXPECT_THAT(code.build.files, ElementsAre(Key(at("k.cu"))));
  EXPECT_THAT(code.build.flags, ElementsAre("-O3"));
  EXPECT_THAT(code.build.include_folders, ElementsAre(at("inc")));
  EXPECT_THAT(code.build.defines, ElementsAre("N=2"));
  EXPECT_THAT(each(code.build.exports.at(0).signature, &suite::Declared::name),
              ElementsAre("n", "x", "y"));
  EXPECT_FALSE(code.convention.is_column_major);
  EXPECT_EQ(kind_of(folder_.test("")).why_no_mutants(), std::nullopt);
}

TEST_F(Kinds, EachExportIsTakenFromTheSourceThatDefinesIt) {
  folder_.add("k.cu",
              "__constant__ float gain[1];\nvoid f(int, const float*, float*);\nvoid stop() {}");
  folder_.add("f.cpp", "void start() {}\nvoid f(int n, const float* x, float* y) {}");
  const Build build = code_of(R"(source = ["k.cu", "f.cpp"]
entry = "f"
init = "start"
terminate = "stop"
symbols = "in float gain[1]")")
                          .build;
  EXPECT_THAT(each(build.exports, &Export::use),
              ElementsAre(Use::called, Use::init, Use::terminate, Use::variable));
  EXPECT_THAT(each(build.exports, &Export::source), ElementsAre(1, 1, 0, 0));
  EXPECT_EQ(build.exports[0].signature.size(), 3);
}

TEST_F(Kinds, ADefinitionIsToldFromADeclaration) {
  const suite::Test test = folder_.test("");
  const Kind& kind = kind_of(test);
  EXPECT_FALSE(kind.definition_in(test, at("k.cu"), "void k(int n);"));
  const auto lines = kind.definition_in(test, at("k.cu"), "void k(int n);\nvoid k(int n) {\n}\n");
  ASSERT_TRUE(lines);
  EXPECT_EQ(lines->first, 1);
  EXPECT_EQ(lines->end, 3);
}

TEST_F(Kinds, APrebuiltFileMustSuitTheFunction) {
  for (const char* name : {"k.ptx", "libk.so.1.2"}) folder_.add(name);
  EXPECT_EQ(mistake_in(R"(source = "k.ptx")"), "no error");
  EXPECT_THAT(mistake_in(R"(source = "libk.so.1.2")"), HasSubstr(R"(needs an "entry")"));
  EXPECT_THAT(mistake_in("source = 'k.ptx'\nentry = 'f'"), HasSubstr(R"(needs a "kernel")"));
  EXPECT_THAT(mistake_in("source = ['k.ptx', 'k.cu']"), HasSubstr("must be the only source"));
}

TEST_F(Kinds, EveryKindThatClaimsATestChecksIt) {
  for (const char* name : {"k.ptx", "libk.a"}) folder_.add(name);
  EXPECT_THAT(mistake_in("source = 'k.ptx'\nentry = 'mexFunction'"), HasSubstr("only device code"));
  EXPECT_TRUE(folder_.test("source = 'libk.a'\nentry = 'mexFunction'").is_column_major);
}

TEST_F(Kinds, GpuCodersBoundedArraysGetTheirSizes) {
  folder_.add("k.cu", R"(void f(int n, const float x_data[], const int x_size[2], float y[4]) {}
void g(int n, const float* x, float* y, int more) {})");
  EXPECT_THAT(names_in(code_of("entry = 'f'")), ElementsAre("n", "x", "x_size", "y"));
  EXPECT_THAT(names_in(code_of("entry = 'f'\nmemory = 'device'")), ElementsAre("n", "x", "y"));
  EXPECT_THAT(names_in(code_of("entry = 'g'")), ElementsAre("n", "x", "y"));
}

TEST_F(Kinds, GpuCodersHelperIsBuiltOnlyWithItsOwnHeader) {
  for (const std::string function : {"kernel = 'k'", "entry = 'f'", "entry = 'mexFunction'"}) {
    folder_.add("bare/MWCudaDimUtility.cu", "#include \"MWCudaDimUtility.hpp\"\n");
    folder_.add("whole/MWCudaDimUtility.cu", "#include \"MWCudaDimUtility.hpp\"\n");
    folder_.add("whole/MWCudaDimUtility.hpp", "int helper();\n");
    EXPECT_THAT(code_of("source = ['k.cu', 'bare']\n" + function).build.sources,
                ElementsAre(at("k.cu")));
    EXPECT_EQ(code_of("source = ['k.cu', 'whole']\n" + function).build.sources.size(), 2);
  }
}

TEST_F(Kinds, ACFunctionWithMatlabsTypesIsCalledAsItIsDeclared) {
  folder_.add("types.h", "typedef struct emxArray_real32_T emxArray_real32_T;\n");
  folder_.add("f.c",
              "#include \"types.h\"\nvoid f(int n, const emxArray_real32_T* x, float* y) {}\n"
              "void g(int n, const float* x, float* y) {}\n");
  const Export own = code_of("source = 'f.c'\nentry = 'f'").build.exports.at(0);
  EXPECT_THAT(own.prototype, HasSubstr("emxArray_real32_T"));
  EXPECT_THAT(own.headers, ElementsAre(at("types.h")));
  EXPECT_EQ(code_of("source = 'f.c'\nentry = 'g'").build.exports.at(0).prototype, "");

  const suite::Test test = folder_.test("reference = 'f.c:f'");
  constexpr suite::Purpose kPurpose = suite::Purpose::reference;
  const Build helper = build_of_helper(test, kPurpose, test.helpers.at(kPurpose), {}, files_);
  EXPECT_EQ(helper.product, Build::Product::references);
  EXPECT_EQ(helper.exports.at(0).prototype, own.prototype);
}

TEST_F(Kinds, MexIsColumnMajorUnlessTheSuiteSaysOtherwise) {
  EXPECT_TRUE(folder_.test("entry = 'mexFunction'").is_column_major);
  EXPECT_FALSE(folder_.test("entry = 'mexFunction'\nlayout = 'row-major'").is_column_major);
  EXPECT_FALSE(folder_.test("kernel = 'mexFunction'").is_column_major);
}

TEST_F(Kinds, MexTakesOnlyWhatMatlabHas) {
  EXPECT_THAT(mistake_in("entry = 'mexFunction'\nargs = ['int n', 'out float4 y[n]']"),
              HasSubstr(R"(sil.toml:12: mexFunction can't have "out float4 y[n]")"));
}

TEST_F(Kinds, MexGetsAGpuArrayWhereItDemandsOne) {
  using suite::Memory;
  folder_.add("k.cu", "void mexFunction() { if (!(mxIsGPUArray(prhs[1]))) fail(); }");
  const auto memories = [&](const std::string& keys) {
    return each(code_of("entry = 'mexFunction'\n" + keys).convention.parameters,
                &suite::Declared::memory);
  };
  EXPECT_THAT(memories(""), ElementsAre(Memory::host, Memory::device, Memory::host));
  EXPECT_THAT(memories("memory = 'host'"), ::testing::Each(Memory::host));
}

TEST_F(Kinds, MexGetsTheOlderComplexNumbersIfItUsesThem) {
  folder_.add("old.cpp", "void mexFunction() { mxGetPi(0); }");
  folder_.add("new.cpp", "void mexFunction() { /* mxGetPi(0); */ }");
  const std::string older = "entry = 'mexFunction'\nsource = 'old.cpp'";
  EXPECT_THAT(code_of(older).build.defines, ElementsAre("MX_HAS_INTERLEAVED_COMPLEX=0"));
  EXPECT_EQ(code_of(older, {"MX_HAS_INTERLEAVED_COMPLEX=1"}).build.defines.size(), 1);
  EXPECT_THAT(code_of("entry = 'mexFunction'\nsource = 'new.cpp'").build.defines, IsEmpty());
}

constexpr const char* kOfMatlab = "source = 'f.m'\nentry = 'f'\n";

TEST_F(Kinds, MatlabIsBuiltFromGeneratedCudaAndDependsOnWhatItCalls) {
  folder_.add("f.m", "function y = f(n, x)\ny = twice(x);\n");
  folder_.add("twice.m", "function y = twice(x)\ny = 2 * x;\n");
  const CodeToBuild code = code_of(kOfMatlab);
  ASSERT_FALSE(code.refusal) << code.refusal->message;
  ASSERT_EQ(code.build.generated.size(), 1);
  EXPECT_EQ(code.build.sources, code.build.generated);
  EXPECT_THAT(code.build.files, ::testing::UnorderedElementsAre(Key(at("f.m")), Key(at("twice.m")),
                                                                Key(code.build.generated[0])));
  EXPECT_THAT(each(code.build.exports, &Export::use), ElementsAre(Use::called, Use::terminate));
  EXPECT_TRUE(code.convention.is_column_major);
}

TEST_F(Kinds, MatlabThatIsRefusedNamesTheFileToMend) {
  folder_.add("f.m", "function y = f(n, x)\ny = twice(x);\n");
  folder_.add("twice.m", "function y = twice(x)\ny = unknown(x);\n");
  const CodeToBuild code = code_of(kOfMatlab);
  ASSERT_TRUE(code.refusal);
  EXPECT_THAT(code.refusal->message, HasSubstr("twice.m:2: "));
  EXPECT_THAT(code.build.files, ElementsAre(Key(at("f.m")), Key(at("twice.m"))));
  EXPECT_THAT(code.build.sources, IsEmpty());
}

TEST_F(Kinds, MatlabRefusesWhatItsSubsetLacks) {
  folder_.add("f.m");
  const std::string keys = kOfMatlab;
  EXPECT_THAT(mistake_in("source = 'f.m'"), HasSubstr("a .m file holds a function"));
  EXPECT_THAT(mistake_in(keys + "layout = 'row-major'"), HasSubstr("always column-major"));
  for (const std::string type : {"half", "int64_t", "float2"}) {
    std::string args = "args = ['int n', 'out ";
    args += type + " y[n]']";
    EXPECT_THAT(mistake_in(keys + args), HasSubstr("a .m function can't have")) << type;
  }
}

TEST_F(Kinds, OnlyMatlabReadsALineFromACrashAndTrimsCoverage) {
  folder_.add("f.m");
  for (const std::string keys : {kOfMatlab, ""}) {
    const suite::Test test = folder_.test(keys);
    const bool is_generated = !keys.empty();
    Finding crash{.kind = FindingKind::crash, .message = "f.m:7: index out of range"};
    kind_of(test).add_lines(test, crash);
    EXPECT_EQ(each(crash.lines, &SourceLine::line), std::vector<unsigned>(is_generated ? 1 : 0, 7));
    Coverage coverage;
    for (const char* name : {"f.m", "k.cu"}) coverage.add(at(name), 1, {1});
    kind_of(test).trim(coverage);
    EXPECT_EQ(coverage.files.contains(at("f.m")), !is_generated);
    EXPECT_TRUE(coverage.files.contains(at("k.cu")));
    EXPECT_EQ(kind_of(test).why_no_mutants().has_value(), is_generated);
  }
}

}  // namespace
}  // namespace sil::code
