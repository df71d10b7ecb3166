// A board builds the same files as this machine would, and is sent no others.
#include "common/base/digest.h"
#include "tests/boards/lab.h"

namespace sil::testing {
namespace {

namespace fs = std::filesystem;

class CopiedFiles : public Lab {
 protected:
  void write_kernel(const std::string& includes, const std::string& keys = "") const {
    write_scale_suite("scale = { kernel = 'scale'" + keys + " }");
    write("k.cu", includes + R"(
__global__ void scale(int n, const float* x, float* y) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) y[i] = GAIN * x[i];
})");
  }

  // It passes, is resumed, and then fails once the header says otherwise.
  void expect_followed(const std::string& header) {
    write(header, "#define GAIN 2\n");
    set_up_board("tcp");
    const Ran first = pil();
    ASSERT_EQ(first.verdict("scale"), "pass") << first.output;
    EXPECT_TRUE(was_sent("#define GAIN 2\n"));
    fs::copy(path("results.json"), path("earlier.json"));
    EXPECT_EQ(pil({"--resume", "earlier.json"}).test("scale")["resumed"], true);
    write(header, "#define GAIN 3\n");
    EXPECT_EQ(pil({"--resume", "earlier.json"}).verdict("scale"), "fail mismatch");
  }

  [[nodiscard]] bool was_sent(const std::string& text) const {
    const auto holds_it = [&](const fs::path& file) { return file.filename() == digest_of(text); };
    return std::any_of(fs::recursive_directory_iterator(path("board")), {}, holds_it);
  }
};

TEST_F(CopiedFiles, LinksAndDotDotsLeadWhereTheyDoHere) {
  write_kernel("#include \"device/k.cuh\"");
  write("common/device/k.cuh", "#include \"empty/../../gain.h\"\n");
  fs::create_directory(path("common/device/empty"));
  write("gain.h", "#define GAIN 5\n");
  fs::create_symlink("common/device", path("device"));
  expect_followed("common/gain.h");
}

TEST_F(CopiedFiles, SystemFoldersOfTheProjectAreSent) {
  write_kernel("#include <gain.h>", ", flags = ['-isystem', 'vendor']");
  expect_followed("vendor/gain.h");
}

TEST_F(CopiedFiles, AHeaderThatOnlyTheBoardsCompilerWantsIsSentToo) {
  // Only the real <cmath> has this macro.
  write_kernel("#include <cmath>\n#ifdef M_PI\n#include \"first.inc\"\n#endif");
  write("first.inc", "#include \"gain.h\"\n");
  expect_followed("gain.h");
}

TEST_F(CopiedFiles, WhatIsNotIncludedStaysHere) {
  write_kernel(
      "/*\n#include \"secret.h\"\n*/\n#if 0\n#include \"secret.h\"\n#endif\n#include \"gain.h\"");
  write("secret.h", "// Not for the board.\n");
  expect_followed("gain.h");
  EXPECT_FALSE(was_sent("// Not for the board.\n"));
}

}  // namespace
}  // namespace sil::testing
