#include "target-agent/build/builder.h"

#include <gmock/gmock.h>

#include <random>

#include "proto/data/digest.h"
#include "target-agent/build/dependencies.h"
#include "target-agent/cuda/cubin.h"
#include "target-agent/os/files.h"

namespace sil::build {
namespace {
namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Building : public ::testing::Test {
 protected:
  fs::path add_file(const std::string& name, const std::string& text, bool is_source = true) {
    fs::path path = folder_.path() / name;
    os::write_file(path, text);
    v1::SourceFile& file = *request_.add_files();
    file.set_path(path.string());
    file.set_digest(blobs_.put(text));
    if (is_source) request_.add_sources(path.string());
    return path;
  }

  void add_function(const std::string& name, const std::vector<std::string>& types = {}) {
    v1::Function& function = *request_.add_functions();
    function.set_name(name);
    for (const std::string& type : types) function.add_parameter_types(type);
  }

  v1::BuildResponse build(const Toolchain& toolchain, GlueForm form, bool in_place = true) {
    return Builder(folder_.path() / "cache", blobs_, in_place).build(request_, toolchain, form, {});
  }

  v1::BuildResponse build_reference(bool in_place = true) {
    request_.set_kind(v1::BuildRequest::REFERENCES);
    return build(*make_reference_toolchain(), GlueForm::references, in_place);
  }

  std::string contents(const v1::BuildResponse& response) {
    return os::read_file(blobs_.find(BuildName::parse(response.build()).digest));
  }

  os::TemporaryFolder folder_;
  store::BlobStore blobs_{folder_.path()};
  v1::BuildRequest request_;
};

TEST_F(Building, TheCacheNoticesAHeaderThatTheRequestDoesNotName) {
  const fs::path header = folder_.path() / "hidden.h";
  os::write_file(header, "#define VALUE 1\n");
  fs::last_write_time(header, fs::last_write_time(header) - std::chrono::seconds(10));
  add_file("a.cpp", "#define NAME \"hidden.h\"\n#include NAME\nint f() { return VALUE; }\n");
  add_function("f");
  const v1::BuildResponse first = build_reference();
  ASSERT_EQ(first.fault().message(), "");
  EXPECT_FALSE(first.cached());
  EXPECT_TRUE(build_reference().cached());

  os::write_file(header, "#define VALUE 2\n");
  const v1::BuildResponse edited = build_reference();
  EXPECT_FALSE(edited.cached());
  EXPECT_NE(edited.build(), first.build());
}

TEST_F(Building, DefinesAreInTheKeyAndADamagedResultIsBuiltAgain) {
  add_file("a.cpp", "int f() { return VALUE; }\n");
  add_function("f");
  request_.add_defines("VALUE=1");
  const v1::BuildResponse first = build_reference();
  os::write_file(blobs_.find(BuildName::parse(first.build()).digest), "damaged");
  EXPECT_FALSE(build_reference().cached());
  request_.set_defines(0, "VALUE=2");
  EXPECT_FALSE(build_reference().cached());
}

TEST_F(Building, AFileEditedAfterItsDigestWasTakenIsNotCached) {
  const fs::path source = add_file("a.cpp", "int f() { return 1; }\n");
  add_function("f");
  os::write_file(source, "int f() { return 2; }\n");
  EXPECT_FALSE(build_reference().cached());
  EXPECT_FALSE(build_reference().cached());
}

TEST_F(Building, CopiedSourcesAreNamedByTheClientsPaths) {
  const fs::path source = add_file("src/a.cpp", "#include \"../lib/b.h\"\n");
  const fs::path header = add_file("lib/b.h", "\nint f() { return nothing; }\n", false);
  fs::remove(source);
  fs::remove(header);
  add_function("f");
  EXPECT_THAT(build_reference(false).fault().message(),
              HasSubstr("\n" + (source.parent_path() / "../lib/b.h").string() + ":2:"));
}

TEST_F(Building, APathThatLeadsOutOfTheTreeIsRefused) {
  add_file("a.cpp", "");
  request_.mutable_files(0)->set_path("/../../outside.cpp");
  EXPECT_THROW(build_reference(false), std::invalid_argument);
}

class BuildingForTheGpu : public Building {
 protected:
  void SetUp() override {
    if (!os::find_program("nvcc")) GTEST_SKIP() << "no nvcc";
  }
  std::unique_ptr<Toolchain> toolchain_ = make_gpu_toolchain({"sm_80"});
};

TEST_F(BuildingForTheGpu, ACubinNamesItsKernelsAndTheirSignatures) {
  add_file("odd $(name), too/scale.h", "#define SCALE 2\n", false);
  request_.add_include_folders((folder_.path() / "odd $(name), too").string());
  request_.add_defines("PAIR=1, 2");
  add_file("k.cu", R"(#include <cuda_fp16.h>
#include <scale.h>
namespace ns { template <class T, int N> __global__ void fill(T* x) { *x = N * SCALE; } }
static __global__ void hidden(const half* __restrict__ x, float4 v, half2* y) { int a[] = {PAIR}; y->x = a[1]; }
extern "C" __declspec(dllexport) __global__ void plain(unsigned long long, char*) {}
__global__ void twice(float*) {}
__global__ void twice(double*) {}
int main() {})");
  for (const char* name : {"ns::fill<float, 3>", "hidden", "plain"}) add_function(name);
  add_function("twice", {"double*"});
  const v1::BuildResponse built = build(*toolchain_, GlueForm::cubin);
  ASSERT_EQ(built.fault().message(), "");
  const std::string cubin = contents(built);
  EXPECT_EQ(cuda::find_kernel(cubin, 0).symbol, "_ZN2ns4fillIfLi3EEEvPT_");
  EXPECT_EQ(cuda::find_kernel(cubin, 2).symbol, "plain");
  EXPECT_EQ(cuda::find_kernel(cubin, 3).symbol, "_Z5twicePd");
  const sil_module::Signature hidden = cuda::find_kernel(cubin, 1).signature;
  ASSERT_EQ(hidden.count, 3);
  EXPECT_EQ(hidden.parameters[0].passing, v1::Parameter::CONST_POINTER);
  EXPECT_EQ(hidden.parameters[0].scalar, v1::SCALAR_F16);
  EXPECT_EQ(hidden.parameters[1].lanes, 4);
  EXPECT_EQ(hidden.parameters[2].lanes, 2);

  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string damaged =
        cubin.substr(0, trial % 4 == 0 ? random() % cubin.size() + 1 : cubin.size());
    for (int i = 0; i < 20; ++i) damaged[random() % damaged.size()] = static_cast<char>(random());
    try {
      EXPECT_LE(cuda::find_kernel(damaged, 1).signature.count, sil_module::kMaxParameters);
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST_F(BuildingForTheGpu, RelocatableKernelsAreLinkedAcrossSources) {
  add_file("k.cu",
           "__device__ float g(float);\nstatic __global__ void k(float* x) { *x = g(*x); }");
  add_file("g.cu", "__device__ float g(float x) { return x + 1; }");
  add_function("k");
  request_.add_flags("-rdc=true");
  const v1::BuildResponse built = build(*toolchain_, GlueForm::cubin);
  ASSERT_EQ(built.fault().message(), "");
  EXPECT_THAT(cuda::find_kernel(contents(built), 0).symbol, HasSubstr("1kPf"));
}

TEST_F(BuildingForTheGpu, AnEntryIsLinkedWithTheShim) {
  add_file("e.cu", R"(__global__ void k(float*) {}
cudaError_t f(float* x) { cudaMalloc(&x, 4); k<<<1, 1>>>(x); return cudaGetLastError(); })");
  add_function("f");
  request_.set_kind(v1::BuildRequest::ENTRIES);
  request_.add_flags("-std=c++14");
  const v1::BuildResponse built = build(*toolchain_, GlueForm::host_functions);
  ASSERT_EQ(built.fault().message(), "");
  EXPECT_THAT(contents(built), HasSubstr("__wrap_cudaMalloc"));
}

TEST(Dependencies, ReadsRulesAsCompilersWriteThem) {
  EXPECT_THAT(prerequisites_of("a.o: /x/a\\ b.c \\\n /y/$$h\\#.h\nb.o : c.h\n"),
              ElementsAre("/x/a b.c", "/y/$h#.h", "c.h"));
}

TEST(Dependencies, AnyEscapedNameComesBack) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string name = "/";
    std::string escaped = "/";
    for (unsigned i = random() % 12; i > 0; --i) {
      name += "ab $#./"[random() % 7];
      if (name.back() == ' ' || name.back() == '#') escaped += '\\';
      if (name.back() == '$') escaped += '$';
      escaped += name.back();
    }
    ASSERT_THAT(prerequisites_of("out: " + escaped + " \\\n last\n"), ElementsAre(name, "last"));
  }
}

}  // namespace
}  // namespace sil::build
