#include <fmt/core.h>

#include "tests/project/project.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class Installed : public Project {
 protected:
  Installed() { environment_["SIL_CACHE_DIR"] = path(".cache"); }

  [[nodiscard]] os::Finished call(const Words& arguments, const std::string& folder = "") const {
    return os::run({arguments, environment_, path(folder)}, 50min);
  }

  void expect_to_work(const fs::path& root) const {
    write("work/k.cu", kScaleKernel);
    write("work/r.cpp", kScaleReference);
    write("work/sil.toml", kScaleDefaults + std::string("[tests.scale]\nkernel = 'scale'"));
    const os::Finished ran = call({root / "bin/sil", "run", "--html", "page.html"}, "work");
    EXPECT_EQ(ran.status.code, 0) << ran.output;
    EXPECT_THAT(call({root / "bin/sil", "schema"}).output, HasSubstr("A silpil suite"));
  }

  void build_consumer(Words options) const {
    fs::copy(source_root() / "tests/consumer", path("my project"), fs::copy_options::recursive);
    options.insert(options.begin(), {"cmake", "-S", "my project", "-B", "build", "-G", "Ninja"});
    for (const Words& step : {options, {"cmake", "--build", "build"}}) {
      const os::Finished finished = call(step);
      ASSERT_EQ(finished.status.code, 0) << finished.output;
    }
  }

  void expect_consumer_to_work() const {
    EXPECT_THAT(
        call({"ctest", "--test-dir", "build", "-L", "kernels"}).output,
        AllOf(ContainsRegex("suite.amplify [. ]+Passed"),
              ContainsRegex("suite.amplify[*]; .all [. ]+Passed"),
              ContainsRegex("suite.wrong_gain [.*]+Failed"), HasSubstr("1 tests failed out of 3")));
    EXPECT_THAT(
        call({path("build/calls")}, "my project").output,
        AllOf(HasSubstr("[  PASSED  ] 9 tests."),
              HasSubstr("[  FAILED  ] 1 test, listed below:\n[  FAILED  ] Suite.wrong_gain"),
              HasSubstr("suites/sil.toml:15: Failure")));
  }
};

TEST_F(Installed, FromThePackagesItRunsAnywhere) {
  SIL_NEEDS(os::find_program("dpkg-deb"), "dpkg");
  prepare_with({"cpack", "--config", installation() / "CPackConfig.cmake", "-B", "packages"});
  fs::create_directory(path("from tar"));
  prepare_with(
      {"sh", "-ec",
       R"(tar -xf packages/*.tar.gz --strip-components 1 -C "from tar"; dpkg-deb -x packages/*.deb deb; rm -r packages/_*)"});
  for (const fs::path& root : {path("from tar"), path("deb/usr")}) {
    expect_to_work(root);
    EXPECT_THAT(os::read_file(root / "share/doc/silpil/LICENSE"), HasSubstr("Apache License"));
    const fs::path agent = "libexec/silpil/aarch64/bin/sil-agent";
    EXPECT_EQ(fs::exists(root / agent), fs::exists(installation() / agent));
    // Any other link might lead back into the source.
    EXPECT_EQ(call({"find", root, "-type", "l", "-printf", "%P %l\n"}).output, "bin/pil sil\n");
  }
}

TEST_F(Installed, AndThenMovedItIsFoundByCMake) {
  prepare_with({"cmake", "--install", installation(), "--prefix", "first", "--strip"});
  fs::rename(path("first"), path("moved tree"));
  expect_to_work(path("moved tree"));
  ASSERT_NO_FATAL_FAILURE(build_consumer({"-DCMAKE_PREFIX_PATH=" + path("moved tree").string()}));
  expect_consumer_to_work();

  // Each test asks for a GPU, and is given the one of the specification.
  write("gpus.json",
        R"({"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "3"}]}]})");
  environment_["CUDA_VISIBLE_DEVICES"] = "0";
  EXPECT_THAT(
      call({"ctest", "--test-dir", "build", "-V", "--resource-spec-file", path("gpus.json")})
          .output,
      HasSubstr("there is no GPU 3"));
  environment_.erase("CUDA_VISIBLE_DEVICES");

  // Suites are read anew, without a build.
  write("my project/suites/more/k.cu",
        "__global__ void f(int* y) { asm(\"pmevent 1; mov.u32 %0, 1;\" : \"=r\"(*y)); }");
  write("my project/suites/more/sil.toml",
        "[tests.amplify]\nsource = 'k.cu'\nkernel = 'f'\ngrid = 1\nblock = 1\nargs = 'out int "
        "y[1]'\nexpected.y = [1]");
  EXPECT_THAT(call({"ctest", "--test-dir", "build", "-R", "more"}).output,
              ContainsRegex(fmt::format("suite.suites/more/sil.toml:amplify [.* ]+{}",
                                        machine_has_gpu() ? "Passed" : "Skipped")));
  write("my project/suites/more/sil.toml", "[tests.a]\ngird = 1");
  const os::Finished broken = call({"ctest", "--test-dir", "build", "--output-on-failure"});
  EXPECT_NE(broken.status.code, 0);
  EXPECT_THAT(broken.output, HasSubstr("unknown key \"gird\""));
}

TEST_F(Installed, OneCallOfCMakeChecksEachTestOfATarget) {
  prepare_with({"cmake", "--install", installation(), "--prefix", "tree"});
  write("p/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(p CXX)
find_package(silpil REQUIRED)
find_package(GTest REQUIRED)
enable_testing()
add_subdirectory(lib)
add_executable(mirror_test mirror_test.cpp)
sil_exec_tests(mirror_test RUN_ON cpu)
target_link_libraries(mirror_test PRIVATE mirror GTest::gtest_main)
sil_discover_tests(TARGET mirror RUN_ON cpu))");
  write("p/lib/CMakeLists.txt", R"(add_library(mirror mirror.cu threads.cpp)
target_include_directories(mirror PUBLIC include)
target_compile_definitions(mirror PRIVATE THREADS=64))");
  write("p/lib/include/mirror.h", "int mirror(bool waits);\nint threads();");
  write("p/lib/threads.cpp", "int threads() { return THREADS; }");
  write("p/lib/mirror.cu", R"(#include "mirror.h"
__global__ void kernel(int* y, bool waits) {
  __shared__ int tile[THREADS];
  tile[threadIdx.x] = threadIdx.x;
  if (waits) __syncthreads();
  y[threadIdx.x] = tile[threadIdx.x % 32];
}
int mirror(bool waits) {
  int *y, last = 0;
  cudaMalloc(&y, THREADS * sizeof(int));
  kernel<<<1, threads()>>>(y, waits);
  cudaMemcpy(&last, y + 63, sizeof last, cudaMemcpyDeviceToHost);
  cudaFree(y);
  return last;
})");
  write("p/mirror_test.cpp", R"(#include <gtest/gtest.h>
#include "mirror.h"
TEST(Mirror, Waits) { EXPECT_EQ(mirror(true), 31); }
TEST(Mirror, Races) { mirror(false); }
TEST(Mirror, Fails) { EXPECT_EQ(mirror(true), 0); }
TEST(Mirror, Skips) { GTEST_SKIP(); }
TEST(Mirror, RacesAndSkips) { mirror(false); GTEST_SKIP(); })");
  write("p/sil.toml", R"([tests.suite]
source = "lib/mirror.cu"
entry = "mirror"
args = "bool waits"
returns = "int last"
params.waits = true
expected.last = 31)");
  prepare_with({"cmake", "-S", "p", "-B", "build", "-G", "Ninja",
                "-DCMAKE_PREFIX_PATH=" + path("tree").string()});
  EXPECT_THAT(call({"ctest", "--test-dir", "build", "--output-on-failure"}).output,
              AllOf(ContainsRegex("sil.Mirror.Waits [. ]+Passed"),
                    ContainsRegex("sil.Mirror.Races [.*]+Failed"), HasSubstr("mirror.cu:6"),
                    ContainsRegex("sil.Mirror.Fails [.*]+Failed"),
                    ContainsRegex("sil.Mirror.Skips [.*]+Skipped"),
                    ContainsRegex("sil.Mirror.RacesAndSkips [.*]+Failed"),
                    ContainsRegex("suite [. ]+Passed")));
}

TEST_F(Installed, ItsBuildIgnoresACondaEnvironmentInThePath) {
  write("conda/bin/protoc", "#!/bin/sh\nexit 1\n");
  fs::permissions(path("conda/bin/protoc"), fs::perms::owner_all);
  write("conda/lib/cmake/fmt/fmt-config.cmake", "message(FATAL_ERROR \"This is conda's.\")");
  const os::Finished configured = call(
      {"sh", "-c", R"(PATH=$PWD/conda/bin:$PATH cmake -S "$0" -B build -G Ninja)", source_root()});
  ASSERT_EQ(configured.status.code, 0) << configured.output;
  EXPECT_THAT(os::read_file(path("build/build.ninja")),
              AllOf(HasSubstr("/bin/protoc"), Not(HasSubstr("conda/bin"))));
}

TEST_F(Installed, FromAGitUrlByFetchContentItIgnoresTheProjectsFlags) {
  SIL_NEEDS(fs::exists(source_root() / ".git"), "a clone");
  const std::string head = call({"git", "-C", source_root(), "rev-parse", "HEAD"}).output;
  // With its build one folder below its source, as here, ccache has every object.
  const std::string place =
      fmt::format("-DSILPIL_PLACE=SOURCE_DIR;{0};BINARY_DIR;{0}", path("silpil").string());
  const bool is_strict =
      os::read_file(installation() / "CMakeCache.txt").find("SILPIL_WERROR:BOOL=ON") !=
      std::string::npos;
  ASSERT_NO_FATAL_FAILURE(build_consumer({"-DSILPIL_URL=file://" + source_root().string(),
                                          "-DSILPIL_TAG=" + head.substr(0, head.size() - 1), place,
                                          fmt::format("-DSILPIL_WERROR={}", is_strict),
                                          "-DCMAKE_CXX_FLAGS=-DOF_THE_CONSUMER"}));
  expect_consumer_to_work();
  expect_to_work(path("silpil/programs"));
  EXPECT_THAT(os::read_file(path("silpil/programs/compile_commands.json")),
              Not(HasSubstr("OF_THE_CONSUMER")));
}

}  // namespace
}  // namespace sil::testing
