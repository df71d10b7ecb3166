#include "host/target/copied_files.h"

#include <gmock/gmock.h>

#include "common/os/files.h"

namespace sil::target {
namespace {

TEST(CopiedFiles, ABoardGetsOnlyWhatTheSourcesCouldInclude) {
  const os::TemporaryFolder folder;
  ::setenv("SIL_CACHE_DIR", (folder.path() / "cache").c_str(), 1);
  const auto at = [&](const char* name) { return (folder.path() / name).string(); };
  os::write_file(at("src/k.cpp"), "#ifdef THERE\n#include \"table.inc\"\n#endif\n");
  for (const char* name : {"src/table.inc", "src/key.pem", "table.inc", "other.h", "inc/math.h"})
    os::write_file(at(name), name);
  v1::BuildRequest request;
  request.add_sources(at("src/k.cpp"));
  request.add_include_folders(at("inc"));
  const auto is_granted = [&](const char* name) {
    v1::BuildResponse built;
    built.add_dependencies()->set_path(at(name));
    return CopiedFiles(request, {}).add_those_missed_by(built);
  };
  for (const char* name : {"src/key.pem", "table.inc", "src/../table.inc", "inc/../other.h"})
    EXPECT_FALSE(is_granted(name)) << name;
  EXPECT_TRUE(is_granted("src/table.inc"));
  EXPECT_TRUE(is_granted("inc/math.h"));
  // The next build has them from the start.
  EXPECT_EQ(CopiedFiles(request, {}).request().files_size(), 3);
}

}  // namespace
}  // namespace sil::target
