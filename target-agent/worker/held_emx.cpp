#include "target-agent/worker/held_emx.h"

#include <algorithm>
#include <cstring>

#include "proto/sil/run.pb.h"

namespace sil::worker {

HeldEmx::HeldEmx(const sil_module::Array& array, std::byte* pointer, void (*release)(void*))
    : emx_{array.data, lengths_.data(), 1, array.rank, false},
      pointer_(pointer),
      release_(release) {
  lengths_.fill(1);
  for (int axis = 0; axis < array.rank; ++axis) {
    const int length = static_cast<int>(array.shape[axis]);
    emx_.room *= length;
    lengths_.at(axis) = array.role == v1::Argument::OUT ? 0 : length;
  }
  const void* address = &emx_;
  std::copy_n(pointer, former_.size(), former_.begin());
  std::memcpy(pointer, static_cast<const void*>(&address), sizeof address);
}

HeldEmx::~HeldEmx() {
  std::ranges::copy(former_, pointer_);
  if (emx_.owns_data && release_ != nullptr) release_(emx_.data);
}

}  // namespace sil::worker
