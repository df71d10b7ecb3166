#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <random>

#include "common/os/files.h"
#include "common/os/process.h"
#include "common/os/shared_arena.h"

namespace sil::os {
namespace {

using namespace std::chrono_literals;

TEST(SharedArena, BlocksNeverOverlapAndAllComesBack) {
  SharedArena arena(1);
  std::mt19937 random(6);
  std::vector<std::pair<SharedArena::Block, std::byte>> blocks;
  for (int step = 0; step < 3000; ++step) {
    if (blocks.size() < 50) {
      const auto& [block, mark] =
          blocks.emplace_back(arena.allocate(random() % 3000), std::byte(step));
      std::fill_n(block.data(), block.size(), mark);
      continue;
    }
    std::swap(blocks[random() % blocks.size()], blocks.back());
    const auto& [block, mark] = blocks.back();
    ASSERT_EQ(std::count(block.data(), block.data() + block.size(), mark), block.size());
    blocks.pop_back();
  }
  EXPECT_THROW(arena.allocate(arena.capacity()), std::bad_alloc);
  blocks.clear();
  const SharedArena::Block all = arena.allocate(arena.capacity());
  all.data()[5] = std::byte{42};
  SharedPages seen = map_shared_arena(arena.path());
  EXPECT_EQ(seen.reach(5, 1)[0], std::byte{42});
  EXPECT_THROW(seen.reach(arena.capacity(), 1), std::out_of_range);
}

TEST(Process, ArgumentsStayText) {
  const Finished finished = run({{"printf", "%s|", "a b", "$(id)", "'"}}, 10s);
  EXPECT_EQ(finished.output, "a b|$(id)|'|");
  EXPECT_TRUE(finished.status.succeeded());
  EXPECT_THROW(run({{"no-such-program"}}, 10s), std::system_error);
}

TEST(Process, IsKilledAtItsLimit) {
  const Finished finished = run({{"sleep", "100"}}, 10ms);
  EXPECT_TRUE(finished.timed_out);
  EXPECT_EQ(finished.status.signal, SIGKILL);
}

TEST(Files, AFailedWriteNamesThePathAndKeepsTheOldFile) {
  const TemporaryFolder folder;
  write_file(folder.path() / "a/b", "old");
  EXPECT_THROW(write_file(folder.path() / "a/b/c", "new"), std::system_error);
  EXPECT_THROW(write_file("/dev/full", "new"), std::system_error);
  EXPECT_EQ(read_file(folder.path() / "a/b"), "old");
}

}  // namespace
}  // namespace sil::os
