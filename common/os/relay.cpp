#include "common/os/relay.h"

#include <endian.h>
#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "common/os/descriptor.h"

// A frame is the mark, the size of its bytes, those bytes, and the mark again. Foreign bytes
// anywhere push the next mark out of its place.
namespace sil::os {
namespace {

constexpr std::size_t kPieceBytes = 256 << 10;
constexpr std::string_view kMark = "\x01\xf7sil\xc0\x02\xfe";
constexpr std::size_t kHeadBytes = kMark.size() + sizeof(std::uint32_t);
constexpr std::size_t kFrameBytes = kHeadBytes + kPieceBytes + kMark.size();

std::size_t read_piece(int from, char* piece) {
  const ssize_t got = TEMP_FAILURE_RETRY(::read(from, piece, kPieceBytes));
  return got > 0 ? got : 0;
}

bool pass_on(int to, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::send(to, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) return errno == ENOTSOCK && write_all(to, bytes);
    bytes.remove_prefix(sent);
  }
  return true;
}

std::string foreign_text(std::string text, int from) {
  std::array<char, 80> more{};
  if (const ssize_t got = ::recv(from, more.data(), more.size(), MSG_DONTWAIT); got > 0)
    text.append(more.data(), got);
  return text.substr(0, text.find(kMark[0]));
}

}  // namespace

void relay(int from, int to) {
  std::vector<char> piece(kPieceBytes);
  while (const std::size_t size = read_piece(from, piece.data())) {
    if (!pass_on(to, {piece.data(), size})) return;
  }
}

void relay_into_frames(int from, int to) {
  std::string frame(kMark);
  frame.resize(kFrameBytes);
  while (const std::size_t size = read_piece(from, &frame[kHeadBytes])) {
    const std::uint32_t stated = htole32(size);
    std::memcpy(&frame[kMark.size()], &stated, sizeof stated);
    kMark.copy(&frame[kHeadBytes + size], kMark.size());
    if (!pass_on(to, {frame.data(), kHeadBytes + size + kMark.size()})) return;
  }
}

std::optional<std::string> relay_out_of_frames(int from, int to) {
  std::string frame(kFrameBytes, '\0');
  while (read_exactly(from, frame.data(), kHeadBytes)) {
    if (!frame.starts_with(kMark)) return foreign_text(frame.substr(0, kHeadBytes), from);
    std::uint32_t stated = 0;
    std::memcpy(&stated, &frame[kMark.size()], sizeof stated);
    const std::size_t size = le32toh(stated);
    if (size > kPieceBytes) return "";
    if (!read_exactly(from, &frame[kHeadBytes], size + kMark.size())) break;
    if (frame.compare(kHeadBytes + size, kMark.size(), kMark) != 0) return "";
    if (!pass_on(to, {&frame[kHeadBytes], size})) break;
  }
  return std::nullopt;
}

}  // namespace sil::os
