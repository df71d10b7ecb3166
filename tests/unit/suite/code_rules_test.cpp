#include "host/suite/code_rules.h"

#include <gmock/gmock.h>

#include "tests/unit/suite/suite_folder.h"

namespace sil::suite {
namespace {

// A kind of code whose file says all that a test needs.
class SelfDescribing final : public CodeRules {
 public:
  [[nodiscard]] const std::vector<std::string>& extensions() const override { return extensions_; }
  [[nodiscard]] std::vector<Node> implied_keys(const Test& test) const override {
    return parse_document(os::read_file(test.sources.at(0))).children;
  }
  void read_keys(const Keys& /*keys*/, Test& /*test*/) const override {}
  void check_arguments(const Test& /*test*/) const override {}

 private:
  std::vector<std::string> extensions_ = {".cu", ".model"};
};

class ImpliedKeys : public ::testing::Test {
 protected:
  [[nodiscard]] suite::Test read(const std::string& implied, const std::string& text) const {
    folder_.add("m.model", implied);
    return read_suite(text, "sil.toml", folder_.path(), SelfDescribing()).at(0);
  }

  static constexpr const char* kOnlySource = "\n\n\n[tests.t]\nsource = 'm.model'\n";
  const std::string whole_ = "entry = 'run'\nreference = 'r.cpp:k'\nargs = ['out float y[2]']\n";
  sil::testing::SuiteFolder folder_;
};

TEST_F(ImpliedKeys, MayBeAllButTheSource) {
  const suite::Test test = read(whole_, kOnlySource);
  EXPECT_EQ(test.function, "run");
  EXPECT_EQ(test.kind, suite::Test::Kind::entry);
  EXPECT_EQ(test.declared.at(0).name, "y");
  EXPECT_TRUE(test.has(Purpose::reference));
}

TEST_F(ImpliedKeys, YieldToTheTestAndToItsDefaults) {
  const suite::Test test =
      read(whole_, kOnlySource + std::string("entry = 'own'\n[defaults]\nargs = 'out int z[1]'"));
  EXPECT_EQ(test.function, "own");
  EXPECT_EQ(test.declared.at(0).name, "z");
}

TEST_F(ImpliedKeys, AreBlamedAtTheLineOfTheTest) {
  const auto mistaken = [&] {
    return read("entry = 'run'\nreference = 'r.cpp:k'\nargs = ['out flaot y[2]']", kOnlySource);
  };
  EXPECT_THAT(sil::testing::error_of(mistaken), ::testing::StartsWith("sil.toml:4: "));
}

}  // namespace
}  // namespace sil::suite
