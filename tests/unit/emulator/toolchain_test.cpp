#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "target-agent/build/toolchain.h"
#include "target-agent/emulator/toolchain/flags.h"
#include "target-agent/emulator/toolchain/rewrite.h"
#include "target-agent/emulator/toolchain/unsupported.h"
#include "tests/unit/emulator/harness.h"

namespace sil::emulator {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

build::BuildFailure failure_of(const std::string& source,
                               const std::vector<std::string>& flags = {}) {
  const os::TemporaryFolder folder;
  os::write_file(folder.path() / "user.cu", source);
  try {
    const testing::EmulatedProgram program(folder.path() / "user.cu", {}, flags);
  } catch (const build::BuildFailure& failure) {
    return failure;
  }
  return build::BuildFailure("it was built");
}

TEST(CpuToolchain, WhatOnlyAGpuHasIsUnsupportedByName) {
  for (const auto& [failure, name] :
       {std::pair{failure_of("#include <thrust/sort.h>\n"), "<thrust/sort.h>"},
        std::pair{failure_of("#include <cuda.h>\nvoid f() { cuInit(0); }\n"), "`cuInit`"},
        std::pair{failure_of("", {"-lcublas"}), "`cublas`"}}) {
    EXPECT_TRUE(failure.unsupported) << failure.message;
    EXPECT_THAT(failure.message, HasSubstr(name));
  }
}

TEST(CpuToolchain, AnInstalledToolkitsHeadersAreUnsupportedToo) {
  const build::BuildFailure failure = failure_of("#include <cublas_v2.h>\n");
  EXPECT_TRUE(failure.unsupported) << failure.message;
  EXPECT_THAT(failure.message, HasSubstr("<cublas_v2.h>"));
  EXPECT_EQ(toolkit_header("a.o: /usr/include/math.h /usr/local/include/cufft.h"), "cufft.h");
  EXPECT_EQ(toolkit_header("a.o: /project/include/cuda/own.h"), std::nullopt);
}

TEST(CpuToolchain, AMistakeIsABuildErrorOnItsOwnLine) {
  const build::BuildFailure typo = failure_of(
      "__global__ void k() {\n__shared__ int\na[2];\n}\nvoid f() { k<<<1,\n1>>>();\ncudaMaloc(0, "
      "0); }\n");
  EXPECT_FALSE(typo.unsupported);
  EXPECT_THAT(typo.message, HasSubstr("user.cu:7:"));
  EXPECT_FALSE(failure_of("#include \"missing.h\"\n").unsupported);
}

TEST(Flags, BothSpellingsAreTranslated) {
  const HostFlags flags = translate_flags(
      {"-DA=1", "--define-macro", "B,C", "-O3", "--use_fast_math", "-Xcompiler=-fopenmp,-O0",
       "-gencode", "arch=compute_86,code=sm_86", "-lineinfo", "-lm", "--std=c++11"});
  EXPECT_THAT(flags.compile, ElementsAre("-D", "A=1", "-D", "B", "-D", "C", "-fopenmp"));
  EXPECT_THAT(flags.libraries, ElementsAre("m"));
  EXPECT_EQ(flags.architecture, 860);
  EXPECT_EQ(flags.standard, "14");
}

TEST(Flags, AnUnknownOrIncompleteFlagIsNamed) {
  EXPECT_THAT(failure_of("", {"--fast"}).message, HasSubstr("`--fast`"));
  EXPECT_THAT(failure_of("", {"-arch"}).message, HasSubstr("`-arch` needs a value"));
}

TEST(Rewrite, LeavesPlainCppAlone) {
  const std::string source =
      "friend S& operator<<<>(S&, A<B<C<int>>>(x));\nint f() asm(\"g\");\n"
      "auto s = \"k<<<1, 1>>>()\"; int n = 1'000; void g() { asm(\"\" ::: \"memory\"); }\n";
  EXPECT_EQ(rewrite_cuda(source), source);
}

TEST(Rewrite, KeepsTheLinesOfAnyText) {
  const std::vector<std::string> pieces = {"<<<",        ">>>",
                                           "<",          ">",
                                           "(",          ")",
                                           "{",          "}",
                                           "[",          "]",
                                           ";",          ",",
                                           "::",         "*",
                                           "k",          "\n",
                                           "__global__", "__shared__",
                                           "extern",     "struct",
                                           "asm",        "__launch_bounds__",
                                           "template",   "cudaLaunchKernel",
                                           "void",       "\"x\"",
                                           "#"};
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    std::string source;
    for (unsigned left = random() % 30; left > 0; --left)
      source += pieces[random() % pieces.size()] + " ";
    const std::string rewritten = rewrite_cuda(source);
    ASSERT_EQ(std::count(rewritten.begin(), rewritten.end(), '\n'),
              std::count(source.begin(), source.end(), '\n'))
        << source;
  }
}

}  // namespace
}  // namespace sil::emulator
