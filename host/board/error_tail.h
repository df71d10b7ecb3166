#pragma once

#include <string>
#include <thread>

#include "common/os/descriptor.h"

namespace sil::board {

// Keeps the end of what a child writes to stderr, however much that is.
class ErrorTail {
 public:
  ErrorTail();
  ErrorTail(const ErrorTail&) = delete;
  ErrorTail& operator=(const ErrorTail&) = delete;
  ~ErrorTail() { stop_.second = {}; }

  // For the child.
  [[nodiscard]] int descriptor() const { return pipe_.second.get(); }

  // Reads what has been written so far, and no more after that.
  std::string finish();

 private:
  void read_until_stopped();

  os::DescriptorPair pipe_ = os::make_pipe();
  os::DescriptorPair stop_ = os::make_pipe();
  std::string text_;
  std::jthread reader_;
};

}  // namespace sil::board
