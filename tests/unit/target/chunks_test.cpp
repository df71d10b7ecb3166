#include "proto/wire/chunks.h"

#include <gmock/gmock.h>

#include <random>

namespace sil::target {
namespace {

TEST(Chunks, ArraysComeBackWhateverTheirSizes) {
  std::mt19937 random(5);
  std::vector<std::string> sent;
  for (const std::size_t size : {0, 5, 1 << 20, 0, (5 << 20) + 1, 3}) {
    std::string& array = sent.emplace_back(size, 'a');
    for (std::size_t i = 0; i < size; i += 97) array[i] = static_cast<char>(random());
  }
  std::vector<std::string> received;
  std::vector<std::span<const std::byte>> from;
  std::vector<std::span<std::byte>> to;
  received.reserve(sent.size());
  for (const std::string& array : sent) {
    from.push_back(std::as_bytes(std::span(array)));
    to.push_back(std::as_writable_bytes(std::span(received.emplace_back(array.size(), 'b'))));
  }
  std::vector<std::string> pieces;
  std::string piece;
  wire::send_chunks(from, piece, [&] { return pieces.push_back(piece), true; });
  EXPECT_EQ(pieces.size(), 7);
  std::size_t next = 0;
  wire::receive_chunks(to, [&] { return std::string_view(pieces.at(next++)); });
  EXPECT_TRUE(received == sent);
  EXPECT_THROW(wire::receive_chunks(std::span(to).first(2), [] { return "too long"; }),
               std::invalid_argument);
}

}  // namespace
}  // namespace sil::target
