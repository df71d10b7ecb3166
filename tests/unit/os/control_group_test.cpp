#include "common/os/control_group.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include "common/os/files.h"

namespace sil::os {
namespace {

class ControlGroup : public ::testing::Test {
 protected:
  void SetUp() override { ::setenv("SIL_SYSTEM_ROOT", root_.path().c_str(), 1); }
  void TearDown() override { ::unsetenv("SIL_SYSTEM_ROOT"); }
  void write(const std::string& name, const std::string& text) const {
    write_file(root_.path() / name, text + "\n");
  }
  static std::size_t limit() { return read_group_memory_limit().value_or(Limit{}).bytes; }

 private:
  TemporaryFolder root_;
};

TEST_F(ControlGroup, TheLowestOfItsOwnAndItsAncestorsHolds) {
  EXPECT_FALSE(read_group_memory_limit());
  write("proc/self/cgroup", "0::/a/b:c/d");
  write("sys/fs/cgroup/other/memory.max", "1");
  write("sys/fs/cgroup/a/b:c/d/memory.max", "max");
  EXPECT_FALSE(read_group_memory_limit());
  write("sys/fs/cgroup/memory.max", "900");
  EXPECT_EQ(limit(), 900);
  write("sys/fs/cgroup/a/b:c/d/memory.max", "800");
  EXPECT_EQ(limit(), 800);
  write("sys/fs/cgroup/a/memory.max", "700");
  EXPECT_EQ(limit(), 700);
  EXPECT_THAT(read_group_memory_limit().value_or(Limit{}).name,
              ::testing::EndsWith("/sys/fs/cgroup/a/memory.max"));
}

TEST_F(ControlGroup, VersionOneGoesByItsMemoryController) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/slurm/job/step\n0::/");
  write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1");
  write("sys/fs/cgroup/memory/slurm/job/step/memory.limit_in_bytes", "9223372036854771712");
  write("sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes", "600");
  EXPECT_EQ(limit(), 600);
}

TEST_F(ControlGroup, AMountMayLieElsewhereAndShowOnlyAContainersGroups) {
  write("proc/self/cgroup", "4:memory:/docker/abc/job");
  write("proc/self/mountinfo",
        "30 25 0:30 /docker/abc /cg/cpu rw - cgroup cgroup rw,cpu\n"
        "31 25 0:31 /docker/abc /cg/mem rw shared:9 - cgroup cgroup rw,memory");
  write("cg/mem/memory.limit_in_bytes", "500");
  EXPECT_EQ(limit(), 500);
  write("cg/mem/job/memory.limit_in_bytes", "400");
  EXPECT_EQ(limit(), 400);
}

}  // namespace
}  // namespace sil::os
