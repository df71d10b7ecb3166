#include "target-agent/emulator/memory/unset_bytes.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace sil::emulator {
namespace {

TEST(UnsetBytes, AgreeWithAFlagForEachByte) {
  constexpr std::size_t kBytes = 300;
  std::mt19937 random(5);
  for (int round = 0; round < 200; ++round) {
    std::array<UnsetBytes, 2> unset;
    std::array<std::vector<int>, 2> flags;
    for (int which : {0, 1}) {
      unset.at(which).mark_all(kBytes);
      flags.at(which).assign(kBytes, 1);
    }
    for (int step = 0; step < 12; ++step) {
      const std::size_t to = step % 2;
      const auto count = static_cast<std::ptrdiff_t>(random() % 140);
      const auto place = [&] { return static_cast<std::ptrdiff_t>(random() % (kBytes - count)); };
      const std::ptrdiff_t offset = place();
      const std::ptrdiff_t other = place();
      if (random() % 2 == 0) {
        unset.at(to).mark_written(offset, count);
        std::fill_n(flags.at(to).begin() + offset, count, 0);
      } else {
        unset.at(to).copy(offset, unset.at(1 - to), other, count);
        std::copy_n(flags.at(1 - to).begin() + other, count, flags.at(to).begin() + offset);
      }
      const auto start = flags.at(to).begin();
      const auto first = std::find(start + other, start + other + count, 1);
      ASSERT_EQ(unset.at(to).first_in(other, count).value_or(other + count), first - start);
      const std::ptrdiff_t aligned = other / 4 * 4;
      ASSERT_EQ(unset.at(to).any_aligned(aligned, 4),
                std::count(start + aligned, start + aligned + 4, 1) > 0);
    }
  }
}

}  // namespace
}  // namespace sil::emulator
