#include "host/board/error_tail.h"

#include <poll.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "common/base/verbose.h"

namespace sil::board {
namespace {

constexpr std::size_t kBytesKept = 2000;
constexpr std::size_t kPipeCapacity = 64 << 10;

}  // namespace

ErrorTail::ErrorTail(std::string speaker)
    : speaker_(std::move(speaker)), reader_([this] { read_until_stopped(); }) {}

void ErrorTail::add(std::string_view piece) {
  for (const char c : piece) {
    line_ += c;
    if (c != '\n' && line_.size() < kPipeCapacity) continue;
    if (!verbose::pass_on(std::string_view(line_).substr(0, line_.size() - 1), speaker_))
      text_ += line_;
    line_.clear();
  }
}

void ErrorTail::read_until_stopped() {
  std::array<pollfd, 2> watched = {
      {{pipe_.first.get(), POLLIN, 0}, {stop_.first.get(), POLLIN, 0}}};
  std::array<char, kPipeCapacity> piece;
  while (watched[1].revents == 0 &&
         TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1)) > 0) {
    const ssize_t got =
        watched[0].revents != 0 ? ::read(watched[0].fd, piece.data(), piece.size()) : 0;
    if (got > 0) add({piece.data(), static_cast<std::size_t>(got)});
    if (text_.size() > kBytesKept) text_.erase(0, text_.size() - kBytesKept);
  }
  text_ += line_.substr(line_.size() - std::min(line_.size(), kBytesKept));
}

std::string ErrorTail::finish() {
  stop_.second = {};
  if (reader_.joinable()) reader_.join();
  return boost::algorithm::trim_copy(boost::algorithm::erase_all_copy(text_, "\r"));
}

}  // namespace sil::board
