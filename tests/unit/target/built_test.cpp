#include "host/target/built.h"

#include <gmock/gmock.h>

namespace sil::target {
namespace {

TEST(Kernels, SpillsAreUnknownWhereOnlyAnotherBuildCouldTell) {
  const Built built{.spilled_bytes = {{"ours", 24}}};
  const auto spills_of = [&](const char* symbol, unsigned local_bytes) {
    return built.use_of({{.local_bytes = local_bytes}, symbol}, "k").spilled_bytes;
  };
  EXPECT_EQ(spills_of("ours", 40), 24U);
  EXPECT_EQ(spills_of("prebuilt", 40), std::nullopt);
  EXPECT_EQ(spills_of("", 0), 0U);
}

}  // namespace
}  // namespace sil::target
