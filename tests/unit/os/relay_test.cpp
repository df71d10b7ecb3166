#include "common/os/relay.h"

#include <gmock/gmock.h>

#include "common/os/descriptor.h"

namespace sil::os {
namespace {

// What `carry` makes of `bytes`, which are few enough for a socket's buffer.
std::string carried(const std::string& bytes, const std::function<void(int, int)>& carry) {
  DescriptorPair input = make_socket_pair();
  DescriptorPair output = make_socket_pair();
  EXPECT_TRUE(write_all(input.first.get(), bytes));
  input.first = {};
  carry(input.second.get(), output.first.get());
  output.first = {};
  std::string text;
  for (char next = 0; read_exactly(output.second.get(), &next, 1);) text += next;
  return text;
}

TEST(Relay, PassesOnNoFrameThatForeignBytesHaveBrokenInto) {
  const std::string first = carried("one ", relay_into_frames);
  const std::string second = carried("two ", relay_into_frames);
  std::optional<std::string> foreign;
  const auto unframe = [&](int from, int to) { foreign = relay_out_of_frames(from, to); };
  EXPECT_EQ(carried(first + second, unframe), "one two ");
  EXPECT_EQ(foreign, std::nullopt);

  for (std::size_t at = 0; at < second.size(); ++at) {
    const std::string broken = first + std::string(second).insert(at, "tick\n");
    EXPECT_EQ(carried(broken, unframe), "one ") << at;
    EXPECT_EQ(foreign, at == 0 ? "tick\n" : "") << at;
  }
}

}  // namespace
}  // namespace sil::os
