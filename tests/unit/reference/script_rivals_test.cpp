#include "host/reference/script_rivals.h"

#include <gmock/gmock.h>

#include "tests/unit/suite/suite_folder.h"

namespace sil::reference {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Rivals : public ::testing::Test {
 protected:
  std::set<std::string> of(const std::string& used, const std::string& pattern) {
    return ScriptRivals({folder_.path() / used}).matching(folder_.path() / pattern);
  }

  testing::SuiteFolder folder_;
};

TEST_F(Rivals, AreTheModulesAndPackagesThatAUsedScriptNames) {
  folder_.add("r.py", "import filters, tools.io\n");
  for (const char* name : {"filters.py", "filter.py", "plot.py", "tools/io.py", "old/filters.py"})
    folder_.add(name);
  EXPECT_THAT(of("r.py", "*.py"), ElementsAre("filters.py", "r.py", "tools"));
}

TEST_F(Rivals, AreNotNamedByDataFiles) {
  folder_.add("table.csv", "plot\n");
  folder_.add("plot.py");
  EXPECT_THAT(of("table.csv", "*.py"), IsEmpty());
}

TEST_F(Rivals, LieInTheFoldersThatOctaveSearches) {
  folder_.add("r.m", "y = smooth(x);\n");
  for (const char* name :
       {"private/smooth.m", "private/other.m", "@double/smooth.m", "old/smooth.m"})
    folder_.add(name);
  EXPECT_THAT(of("r.m", "*.m"), ElementsAre("@double/smooth.m", "private/smooth.m", "r.m"));
  folder_.add("r.m", "addpath(genpath('.')); y = smooth(x);\n");
  EXPECT_THAT(of("r.m", "*.m"), ::testing::Contains("old/smooth.m"));
}

}  // namespace
}  // namespace sil::reference
