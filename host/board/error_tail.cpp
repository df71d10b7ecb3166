#include "host/board/error_tail.h"

#include <poll.h>

#include <array>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>

namespace sil::board {
namespace {

constexpr std::size_t kBytesKept = 2000;
constexpr std::size_t kPipeCapacity = 64 << 10;

}  // namespace

ErrorTail::ErrorTail() : reader_([this] { read_until_stopped(); }) {}

void ErrorTail::read_until_stopped() {
  std::array<pollfd, 2> watched = {
      {{pipe_.first.get(), POLLIN, 0}, {stop_.first.get(), POLLIN, 0}}};
  std::array<char, kPipeCapacity> piece;
  while (watched[1].revents == 0 &&
         TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1)) > 0) {
    const ssize_t got =
        watched[0].revents != 0 ? ::read(watched[0].fd, piece.data(), piece.size()) : 0;
    if (got > 0) text_.append(piece.data(), got);
    if (text_.size() > kBytesKept) text_.erase(0, text_.size() - kBytesKept);
  }
}

std::string ErrorTail::finish() {
  stop_.second = {};
  if (reader_.joinable()) reader_.join();
  return boost::algorithm::trim_copy(boost::algorithm::erase_all_copy(text_, "\r"));
}

}  // namespace sil::board
