#pragma once

#include <cstdint>
#include <filesystem>

// The cache drops what was used longest ago. Several processes may share it.
namespace sil::store {

// Returns whether the file exists.
bool mark_used(const std::filesystem::path& file);

// Removes files that are named by a digest from blobs/, builds/ and generated/ of `cache`, until
// they hold at most `limit` bytes. Those used in the last few seconds are spared, and it returns
// false if they alone are too many. Never throws.
bool trim_cache(const std::filesystem::path& cache, std::uint64_t limit);

}  // namespace sil::store
