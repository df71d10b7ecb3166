#pragma once

#include <cstddef>

namespace sil::emulator {

struct Access;

// The memory in which the race detector of one launch keeps accesses. Only one launch runs at a
// time, and each uses the same memory anew. What earlier ones left there is older than its horizon,
// and so harmless.
class AccessPool {
 public:
  // An eighth of the memory that the process may use, and at least 288 MiB.
  static std::size_t default_bytes();

  explicit AccessPool(std::size_t bytes);
  AccessPool(const AccessPool&) = delete;
  AccessPool& operator=(const AccessPool&) = delete;
  // Gives the system back what only a large launch needs.
  ~AccessPool();

  // Null if there is no room. The last eighth is kept for small arrays, such as counters, flags
  // and shared memory, so that large ones can't crowd them out.
  Access* take(std::size_t count, bool is_for_small_array);
  // Leaves it one part of the room that it has left.
  void keep_one_of(unsigned parts) { capacity_ = used_ + (capacity_ - used_) / parts; }

 private:
  std::size_t capacity_;
  std::size_t used_ = 0;
};

}  // namespace sil::emulator
