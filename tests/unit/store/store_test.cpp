#include <gmock/gmock.h>
#include <sys/stat.h>

#include "common/os/files.h"
#include "target-agent/store/blob_store.h"
#include "target-agent/store/cache_limit.h"

namespace sil::store {
namespace {

namespace fs = std::filesystem;

class Store : public ::testing::Test {
 protected:
  std::string put_hours_ago(char filler, int hours) {
    std::string digest = blobs_.put(std::string(100, filler));
    fs::last_write_time(blobs_.find(digest),
                        fs::file_time_type::clock::now() - std::chrono::hours(hours));
    return digest;
  }

  os::TemporaryFolder cache_;
  BlobStore blobs_{cache_.path()};
};

TEST_F(Store, DropsWhatWasUsedLongestAgo) {
  const std::vector<std::string> digests = {put_hours_ago('a', 3), put_hours_ago('b', 2),
                                            put_hours_ago('c', 1)};
  ASSERT_TRUE(blobs_.has(digests[0]));
  EXPECT_TRUE(trim_cache(cache_.path(), 250));
  EXPECT_TRUE(blobs_.has(digests[0]));
  EXPECT_FALSE(blobs_.has(digests[1]));
  EXPECT_TRUE(blobs_.has(digests[2]));
}

TEST_F(Store, ADamagedBlobCountsAsMissing) {
  const std::string digest = blobs_.put("whole");
  os::write_file(blobs_.find(digest), "");
  EXPECT_EQ(blobs_.read(digest), std::nullopt);
  EXPECT_FALSE(blobs_.has(digest));
}

TEST_F(Store, ABlobIsPutAgainWhateverStandsInItsPlace) {
  const fs::path file = blobs_.find(blobs_.put("whole"));
  const std::string digest = file.filename();
  const std::vector<std::function<void()>> damages = {
      [&] { os::write_file(file, "whale"); }, [&] { os::write_file(file / "inside", ""); },
      [&] { fs::create_symlink("nowhere", file); }, [&] { ::mkfifo(file.c_str(), 0600); }};
  for (const auto& damage : damages) {
    fs::remove(file);
    damage();
    EXPECT_THROW(static_cast<void>(blobs_.find_whole(digest)), NotFound);
    damage();
    EXPECT_FALSE(blobs_.has(digest));
    damage();
    blobs_.put("whole");
    EXPECT_EQ(blobs_.read(digest), "whole");
  }
}

TEST_F(Store, OnlyAbandonedTemporaryFoldersAreRemoved) {
  const os::TemporaryFolder in_use(cache_.path());
  os::write_file(cache_.path() / "silpil-killed/file", "");
  os::write_file(cache_.path() / "other/file", "");
  os::remove_abandoned_folders(cache_.path());
  EXPECT_TRUE(fs::exists(in_use.path()));
  EXPECT_TRUE(fs::exists(cache_.path() / "other"));
  EXPECT_FALSE(fs::exists(cache_.path() / "silpil-killed"));
}

}  // namespace
}  // namespace sil::store
