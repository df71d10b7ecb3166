#include "host/suite/load.h"

#include <gmock/gmock.h>

#include "tests/support/locations.h"
#include "tests/unit/suite/suite_folder.h"

namespace sil::suite {
namespace {

using sil::testing::error_of;
using sil::testing::SuiteFolder;
using ::testing::HasSubstr;

TEST(Load, FindsEachSuiteOnceAndInOrder) {
  const SuiteFolder folder;
  const std::filesystem::path root = folder.path();
  for (const char* name : {"sub/k.cu", "sub/r.cpp", ".hidden/sil.toml", "fossil.toml"})
    folder.add(name);
  for (const char* name : {"sil.toml", "b.sil.toml", "sub/sil.toml"})
    folder.add(name, SuiteFolder::kDefaults);
  std::filesystem::create_directory_symlink(root, root / "loop");

  std::vector<std::filesystem::path> suites;
  for (const auto& test : load({root / ".", root / "sub/../sil.toml"}, code::rules()))
    suites.emplace_back(test.suite);
  EXPECT_THAT(suites, ::testing::ElementsAre(root / "b.sil.toml", root / "sil.toml",
                                             root / "sub/sil.toml"));
}

TEST(Load, RefusesWhatIsNoSuite) {
  const SuiteFolder folder;
  folder.add("huge.toml", std::string(5 << 20, '#'));
  EXPECT_THAT(error_of([&] { return load({folder.path()}, code::rules()); }),
              HasSubstr("holds no sil.toml"));
  EXPECT_THAT(error_of([&] { return load({folder.path() / "none"}, code::rules()); }),
              HasSubstr("none: there is no such"));
  EXPECT_THAT(error_of([&] { return load({folder.path() / "huge.toml"}, code::rules()); }),
              HasSubstr("at most 4 MiB"));
  EXPECT_THAT(error_of([&] { return load({"/dev/null"}, code::rules()); }),
              HasSubstr("not a regular file"));
}

TEST(Load, ReadsTheExamples) {
  EXPECT_GE(load({sil::testing::source_root() / "kernels"}, code::rules()).size(), 8);
}

}  // namespace
}  // namespace sil::suite
