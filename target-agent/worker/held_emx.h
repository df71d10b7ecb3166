#pragma once

#include <array>
#include <cstddef>

#include "common/numbers/axes.h"
#include "target-agent/include/silpil/module.h"

namespace sil::worker {

// An emxArray around an argument, for a struct to point to during one call. silpil/wrapped.h makes
// those that are parameters. An output starts with no elements, as it would from a generated
// main().
class HeldEmx {
 public:
  // It stores its address at `pointer`, and puts the former bytes back when it ends. `release` is
  // for the memory that the function may give it, and may be null.
  HeldEmx(const sil_module::Array& array, std::byte* pointer, void (*release)(void*));
  HeldEmx(const HeldEmx&) = delete;
  HeldEmx& operator=(const HeldEmx&) = delete;
  ~HeldEmx();

  // As the function has left them.
  [[nodiscard]] const void* data() const { return emx_.data; }
  [[nodiscard]] Shape shape() const { return {lengths_.begin(), lengths_.end()}; }

 private:
  // As MATLAB's generators lay it out.
  struct Emx {
    void* data;
    int* lengths;
    int room;
    int rank;
    bool owns_data;
  };

  std::array<int, 16> lengths_{};
  Emx emx_;
  std::byte* pointer_;
  std::array<std::byte, sizeof(void*)> former_{};
  void (*release_)(void*);
};

}  // namespace sil::worker
