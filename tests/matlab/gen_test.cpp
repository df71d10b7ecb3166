// What `sil gen` writes, as its callers use it.
#include "common/os/cuda_programs.h"
#include "tests/project/project.h"

namespace sil::testing {
namespace {
using ::testing::HasSubstr;

const char* const kFunction = R"(function [y, top, z] = shade(x, cfg, pick)
y = zeros(size(x), 'like', x);
for j = 1:size(x, 2)
    y(:, j) = x(end:-1:1, j) * cfg.gain;
end
top = uint8(max(x(:)) + x(pick));
z = (1:pick) * 1i + sum(sum(x * x'));
end
)";
const char* const kArguments =
    "in float x[n][m], double cfg.gain, double pick, out float y[n][m], out uint8_t top[1], out "
    "cuComplex z[1][k]";

// It enables only C, as a caller's own may.
std::string project_that_calls(const std::string& name) {
  return "cmake_minimum_required(VERSION 3.18)\nproject(caller C)\nadd_subdirectory(codegen/" +
         name + ")\nadd_executable(caller caller.c)\ntarget_link_libraries(caller " + name + ")\n";
}

class Gen : public OnEachTarget {
 protected:
  [[nodiscard]] os::Finished gen(Words arguments) const {
    write("shade.m", kFunction);
    arguments.insert(arguments.begin(),
                     {"gen", "shade.m", "--args", kArguments, "--target", GetParam()});
    return os::run(command("sil", arguments), std::chrono::minutes(5));
  }

  [[nodiscard]] std::string output_of(const Words& arguments) const {
    const os::Finished finished =
        os::run({arguments, {{"LD_LIBRARY_PATH", libraries()}}, path()}, std::chrono::minutes(5));
    EXPECT_TRUE(finished.status.succeeded()) << finished.output;
    return finished.output;
  }

  [[nodiscard]] std::string libraries() const {
    const char* others = std::getenv("LD_LIBRARY_PATH");
    return path("codegen/shade").string() + (others != nullptr ? std::string(":") + others : "");
  }
};
SIL_ON_EACH_TARGET(Gen);

const char* const kCaller = R"(#include <stdio.h>
#include "shade.h"
int main(void) {
  float x[4] = {1, 2, 3, 4}, y[4], z[4];
  uint8_t top;
  int status = shade(2, 2, 2, x, 0.5, 2, y, &top, z);
  printf("%d: %g %g %g %g, %d, %g+%gi\n", status, y[0], y[1], y[2], y[3], top, z[2], z[3]);
  status = shade(2, 2, 2, x, 1, 2, x, &top, z);
  printf("%d: %g %g %g %g, %d\n", status, x[0], x[1], x[2], x[3], top);
  status = shade(2, 2, 5, x, 1, 5, y, &top, z);
  printf("%d: %s\n", status, shade_error());
  status = shade(2, 2, 2, x, 1, 1, y, &top, z);
  printf("%d: %s\n", status, shade_error());
  shade_terminate();
  return shade(2, 2, 2, x, 1, 2, y, &top, z);
})";
const char* const kPrinted = R"(0: 1 0.5 2 1.5, 6, 58+2i
0: 2 1 4 3, 6
1: shade.m:6: an index of x is out of range or not whole
2: z is 1x1, not 1x2
)";

TEST_P(Gen, TheSharedLibraryIsCalledFromC) {
  const os::Finished made = gen({"--shared", "--explain"});
  EXPECT_THAT(made.output, HasSubstr("shade.m:3: for j: a kernel"));
  write("caller.c", kCaller);
  prepare_with({"gcc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "caller.c",
                "-Icodegen/shade", "-Lcodegen/shade", "-lshade", "-Wl,--allow-shlib-undefined",
                "-o", "caller"});
  EXPECT_EQ(output_of({"./caller"}), kPrinted);
}

TEST_P(Gen, TheStaticLibraryTakesDeviceAndHostPointersTogether) {
  if (!on_gpu()) GTEST_SKIP() << "needs a GPU";
  ASSERT_TRUE(gen({"--static"}).status.succeeded());
  write("caller.cu", R"(#include <stdio.h>
#include <initializer_list>
#include "shade.h"
int main() {
  float given[4] = {1, 2, 3, 4}, seen[8], z[4], *x;
  uint8_t top;
  cudaMalloc(&x, sizeof seen);
  for (float* y : {x + 4, x + 1, x}) {
    cudaMemcpy(x, given, sizeof given, cudaMemcpyDefault);
    const int status = shade(2, 2, 2, x, 2, 2, y, &top, z);
    cudaMemcpy(seen, y, sizeof given, cudaMemcpyDefault);
    printf("%d: %g %g %g %g, %d, %g\n", status, seen[0], seen[1], seen[2], seen[3], top, z[2]);
  }
})");
  prepare_with({os::find_nvcc().string(), "caller.cu", "-Icodegen/shade",
                "codegen/shade/libshade.a", "-lcublas", "-o", "caller"});
  const std::string line = "0: 4 2 8 6, 6, 58\n";
  EXPECT_EQ(output_of({"./caller"}), line + line + line);
}

TEST_P(Gen, TheSharedLibraryIsCalledFromCSharp) {
  SIL_NEEDS(os::find_program("mcs") && os::find_program("mono"), "mono-mcs and mono-runtime");
  ASSERT_TRUE(gen({"--shared"}).status.succeeded());
  write("Caller.cs", R"(using System;
using System.Runtime.InteropServices;
class Caller {
  [DllImport("shade")] static extern int shade(long n, long m, long k, float[] x, double gain, double pick,
                                               [Out] float[] y, out byte top, [Out] float[] z);
  [DllImport("shade")] static extern IntPtr shade_error();
  static void Main() {
    float[] x = {2, 4, 6, 8}, y = new float[4], z = new float[4];
    byte top;
    int status = shade(2, 2, 2, x, 0.5, 2, y, out top, z);
    Console.WriteLine("{0}: {1}, {2}, {3}", status, string.Join(" ", y), top, z[2]);
    status = shade(2, 2, 2, x, 0.5, 9, y, out top, z);
    Console.WriteLine("{0}: {1}", status, Marshal.PtrToStringAnsi(shade_error()));
  }
})");
  prepare_with({"mcs", "Caller.cs"});
  EXPECT_EQ(output_of({"mono", "Caller.exe"}),
            "0: 2 1 4 3, 12, 232\n1: shade.m:6: an index of x is out of range or not whole\n");
}

TEST_P(Gen, TheGatewayGivesOctaveWhatTheFunctionDoes) {
  SIL_NEEDS(os::find_program("mkoctfile"), "octave-dev");
  const std::string told = gen({"--mex"}).output;
  const std::size_t start = told.find("mkoctfile");
  ASSERT_NE(start, std::string::npos) << told;
  prepare_with({"sh", "-c", "cd codegen/shade && " + told.substr(start)});
  write("compare.m", R"(addpath codegen/shade
x = single(magic(4)(:, 1:3)); cfg.gain = 1.5;
[want{1:3}] = shade(x, cfg, 5);
[got{1:3}] = shade_mex(x, cfg, 5);
assert(got, want);
assert(cellfun(@class, got, 'UniformOutput', false), {'single', 'uint8', 'single'});
calls = {@() shade_mex(double(x), cfg, 5), @() shade_mex(x, struct(), 5), @() shade_mex(x, cfg, [1 2]), ...
         @() shade_mex(x, cfg, 99), @() shade_mex(x)};
for call = calls
  try, call{1}(); catch failure, disp(failure.message); end
end
)");
  const std::string printed = output_of({"octave-cli", "--norc", "--quiet", "compare.m"});
  for (const char* message :
       {"x must be a full real single array", "the field gain", "size(pick, 2) must be 1, not 2",
        "shade.m:6: an index of x", "takes 3 inputs"}) {
    EXPECT_THAT(printed, HasSubstr(message));
  }
}

TEST_P(Gen, CMakeBuildsItIntoAProgram) {
  SIL_NEEDS(os::find_program("cmake"), "cmake");
  ASSERT_TRUE(gen({}).status.succeeded());
  write("caller.c", kCaller);
  write("CMakeLists.txt", project_that_calls("shade"));
  prepare_with(
      {"cmake", "-S.", "-Bbuild",
       on_gpu() ? "-DCMAKE_CUDA_COMPILER=" + os::find_nvcc().string() : "-DWITHOUT_CUDA=ON"});
  prepare_with({"cmake", "--build", "build"});
  EXPECT_EQ(output_of({"build/caller"}), kPrinted);
}

using GenAnywhere = Project;

// It needs no GPU, so this much of the code for one is checked everywhere.
TEST_F(GenAnywhere, NvccBuildsEveryPartOfTheRuntime) {
  SIL_NEEDS(os::find_in_path_or_toolkit("nvcc") && os::find_program("cmake"), "nvcc and cmake");
  write("own.cu", "void own(const float2* z, float* y) { *y = z->x; }\n");
  write("every.m", R"(function y = every(a, z)
[t, at] = max(a);
y = single(0);
coder.ceval('own', coder.rref(z), coder.wref(y));
while y < 3, y = y + real(sum(ifft(a \ cumsum(a * z)))) + t(1) + at(1); end
end)");
  const os::Finished made =
      os::run(command("sil", {"gen", "every.m", "own.cu", "--args", "in float a[n][n]",
                              "in cuComplex z[n]", "out float y[1]", "--static", "--shared"}),
              std::chrono::minutes(5));
  EXPECT_THAT(made.output, HasSubstr("libevery.a, libevery.so"));
  write("caller.c", "#include \"every.h\"\nint main(void) { every_terminate(); }\n");
  write("CMakeLists.txt", project_that_calls("every"));
  prepare_with({"cmake", "-S.", "-Bbuild", "-DCMAKE_CUDA_COMPILER=" + os::find_nvcc().string()});
  prepare_with({"cmake", "--build", "build"});
}

TEST_F(GenAnywhere, RefusesMistakesAndReplacesNothingOfTheUsers) {
  write("f.m", "function y = f(x)\ny = x;\n");
  write("bad.m", "function y = bad(x)\ny = sort(x);\n");
  write("CMakeLists.txt", "mine");
  const auto gen = [&](const std::string& file, const std::string& arguments,
                       const Words& more = {}) {
    os::Command call = command("sil", {"gen", file, "--args", arguments});
    call.arguments.insert(call.arguments.end(), more.begin(), more.end());
    const os::Finished finished = os::run(call, std::chrono::minutes(1));
    return std::to_string(finished.status.code) + " " + finished.output;
  };
  const std::string both = "in float x[n], out float y[n]";
  EXPECT_THAT(gen("bad.m", both), HasSubstr("2 sil: bad.m:2: not in the MATLAB subset: `sort`"));
  EXPECT_THAT(gen("absent.m", both), HasSubstr("2 sil: there is no file absent.m"));
  EXPECT_THAT(gen("f.m", "in half x[n]"), HasSubstr("can't have that"));
  EXPECT_THAT(gen("f.m", "in float x[n]"), HasSubstr("no output"));
  EXPECT_THAT(gen("f.m", both, {"--name", "new"}), HasSubstr("can't be called new"));
  EXPECT_THAT(gen("f.m", both, {"--out", "."}),
              HasSubstr("CMakeLists.txt is not generated, so nothing was written"));
  EXPECT_EQ(os::read_file(path("CMakeLists.txt")), "mine");
  EXPECT_FALSE(std::filesystem::exists(path("f.cu")));
  for (int round = 0; round < 2; ++round) {
    write("f.m", "function y = f(x)\ny = x + " + std::to_string(round) + ";\n");
    EXPECT_THAT(gen("f.m", both), HasSubstr("0 Wrote codegen/f: f.h, f.cu"));
  }
}

}  // namespace
}  // namespace sil::testing
