// Only host/code knows which kinds of code there are, and it does not know the protocol.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <regex>
#include <string>
#include <vector>

#include "tests/support/locations.h"

namespace sil::testing {
namespace {
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct Match {
  // From the root: "host/code/mex.h".
  std::string file;
  // What the pattern's first group matched.
  std::string text;
};

// `word` is in each line that may match, which spares the others the slow search.
std::vector<Match> matches_in_host(const std::string& word, const std::string& pattern) {
  const std::regex wanted(pattern);
  std::vector<Match> matches;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_root() / "host")) {
    if (entry.path().extension() != ".h" && entry.path().extension() != ".cpp") continue;
    std::ifstream text(entry.path());
    for (std::string line; std::getline(text, line);) {
      std::smatch found;
      if (line.find(word) != std::string::npos && std::regex_search(line, found, wanted))
        matches.push_back({entry.path().lexically_relative(source_root()), found[1]});
    }
  }
  return matches;
}

std::vector<std::string> files_outside_code_with(const std::string& word) {
  std::vector<std::string> files;
  for (const Match& match : matches_in_host(word, "(" + word + R"()(?!\w))")) {
    if (!match.file.starts_with("host/code/")) files.push_back(match.file);
  }
  return files;
}

TEST(KindsOfCode, NoneIsNamedOutsideItsFolder) {
  std::vector<std::string> names;
  for (const Match& kind : matches_in_host(": public ", R"(^class (\w+)(?: final)? : public )")) {
    if (!kind.file.starts_with("host/code/") || !kind.file.ends_with(".h")) continue;
    names.push_back(kind.text);
    EXPECT_THAT(files_outside_code_with(kind.file), IsEmpty()) << "they include " << kind.file;
    EXPECT_THAT(files_outside_code_with("code::" + kind.text), IsEmpty()) << kind.text;
  }
  EXPECT_THAT(names, ::testing::IsSupersetOf({"Source", "Prebuilt", "GpuCoder", "Mex", "Matlab"}));
}

TEST(KindsOfCode, NoneIsRecognisedOutsideItsFolder) {
  // `sil gen` and `sil init` take files that are in no suite, and so have no test to ask about.
  EXPECT_THAT(files_outside_code_with("is_matlab"), ::testing::Each(HasSubstr("gen_command")));
  EXPECT_THAT(files_outside_code_with("mexFunction"), ::testing::Each(HasSubstr("host/init/")));
  EXPECT_THAT(files_outside_code_with("is_device_image"), IsEmpty());
  EXPECT_THAT(files_outside_code_with("is_library"), IsEmpty());
  // The search does find what is used.
  EXPECT_THAT(files_outside_code_with("code::kind_of"), Contains(HasSubstr("host/schedule/")));
}

TEST(Layers, TheProtocolsTypesStopAtTheTarget) {
  const std::vector<Match> matches = matches_in_host("v1::", "(v1::)");
  EXPECT_THAT(matches, ::testing::Not(IsEmpty()));
  for (const Match& match : matches) EXPECT_THAT(match.file, ::testing::StartsWith("host/target/"));
}

TEST(KindsOfCode, BuildsAreDescribedWithoutTheProtocol) {
  for (const std::string word : {"v1::", "proto/"}) {
    for (const Match& match : matches_in_host(word, "(" + word + ")")) {
      EXPECT_FALSE(match.file.starts_with("host/code/") ||
                   match.file.starts_with("host/schedule/recipe"))
          << match.file << " has " << word;
    }
  }
}

}  // namespace
}  // namespace sil::testing
