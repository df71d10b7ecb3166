#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "tests/boards/sockets.h"

namespace sil::testing {

// The network between a host and a board: a TCP relay that counts, and can be slow or cut.
class Link {
 public:
  explicit Link(int board_port);

  [[nodiscard]] int port() const { return listener_.port; }
  [[nodiscard]] std::size_t bytes_to_board() const { return bytes_to_board_; }

  // In each direction.
  void slow_down(double bits_per_second, std::chrono::milliseconds delay);

  // Nothing passes any more, not even the news that one side has closed.
  void cut() { is_cut_ = true; }

 private:
  void carry(const std::stop_token& stop, int from, int to, bool is_to_board);

  Listener listener_;
  std::atomic<std::size_t> bytes_to_board_ = 0;
  std::atomic<double> seconds_per_byte_ = 0;
  std::atomic<std::chrono::milliseconds> delay_{};
  std::atomic<bool> is_cut_ = false;
  std::jthread acceptor_;
};

}  // namespace sil::testing
