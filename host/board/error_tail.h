#pragma once

#include <string>
#include <string_view>
#include <thread>

#include "common/os/descriptor.h"

namespace sil::board {

// Keeps the end of what a child writes to stderr, however much that is.
class ErrorTail {
 public:
  // The lines of a --verbose log are not kept, but join ours as said by `speaker`.
  explicit ErrorTail(std::string speaker);
  ErrorTail(const ErrorTail&) = delete;
  ErrorTail& operator=(const ErrorTail&) = delete;
  ~ErrorTail() { stop_.second = {}; }

  // For the child.
  [[nodiscard]] int descriptor() const { return pipe_.second.get(); }

  // Reads what has been written so far, and no more after that.
  std::string finish();

 private:
  void read_until_stopped();
  void add(std::string_view piece);

  std::string speaker_;
  os::DescriptorPair pipe_ = os::make_pipe();
  os::DescriptorPair stop_ = os::make_pipe();
  std::string text_;
  // The line that has not ended yet.
  std::string line_;
  std::jthread reader_;
};

}  // namespace sil::board
