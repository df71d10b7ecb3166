#include "tests/boards/link.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <deque>
#include <vector>

namespace sil::testing {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t kPieceBytes = 16 << 10;
// A router's buffer.
constexpr std::size_t kMostPieces = 64;

bool is_readable(int socket, int milliseconds) {
  pollfd watched{socket, POLLIN, 0};
  return ::poll(&watched, 1, milliseconds) > 0;
}

// Otherwise each small message after another waits 40 ms, which no cable does.
void send_without_delay(int socket) {
  const int yes = 1;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
}

}  // namespace

Link::Link(int board_port)
    : acceptor_([this, board_port](const std::stop_token& stop) {
        std::vector<os::Descriptor> sockets;
        std::vector<std::jthread> carriers;
        while (!stop.stop_requested()) {
          if (!is_readable(listener_.socket.get(), 20)) continue;
          const int host =
              sockets
                  .emplace_back(::accept4(listener_.socket.get(), nullptr, nullptr, SOCK_CLOEXEC))
                  .get();
          const int board = sockets.emplace_back(connect_to(board_port)).get();
          if (board < 0) {
            ::shutdown(host, SHUT_RDWR);
            continue;
          }
          for (const int end : {host, board}) send_without_delay(end);
          carriers.emplace_back([=, this] { carry(stop, host, board, true); });
          carriers.emplace_back([=, this] { carry(stop, board, host, false); });
        }
      }) {}

void Link::slow_down(double bits_per_second, std::chrono::milliseconds delay) {
  seconds_per_byte_ = 8 / bits_per_second;
  delay_ = delay;
}

void Link::carry(const std::stop_token& stop, int from, int to, bool is_to_board) {
  std::deque<std::pair<Clock::time_point, std::string>> on_the_way;
  Clock::time_point wire_free = Clock::now();
  for (bool is_open = true; is_open || !on_the_way.empty();) {
    if (stop.stop_requested() || is_cut_) return;
    if (!on_the_way.empty() && on_the_way.front().first <= Clock::now()) {
      std::string& piece = on_the_way.front().second;
      const ssize_t sent = ::send(to, piece.data(), piece.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (sent < 0 && errno != EAGAIN) break;
      if (sent < 0) std::this_thread::sleep_for(1ms);
      piece.erase(0, std::max<ssize_t>(sent, 0));
      if (piece.empty()) on_the_way.pop_front();
    } else if (!is_open || on_the_way.size() >= kMostPieces) {
      std::this_thread::sleep_for(1ms);
    } else if (is_readable(from, on_the_way.empty() ? 20 : 1)) {
      std::string piece(kPieceBytes, '\0');
      piece.resize(std::max<ssize_t>(0, ::read(from, piece.data(), piece.size())));
      is_open = !piece.empty();
      if (is_to_board) bytes_to_board_ += piece.size();
      wire_free = std::max(wire_free, Clock::now()) +
                  std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(
                      seconds_per_byte_ * static_cast<double>(piece.size())));
      if (is_open) on_the_way.emplace_back(wire_free + delay_.load(), std::move(piece));
    }
  }
  ::shutdown(to, SHUT_WR);
}

}  // namespace sil::testing
