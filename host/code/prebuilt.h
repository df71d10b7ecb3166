#pragma once

#include "host/code/source.h"

namespace sil::code {

// Code that the user brings compiled: a kernel in PTX, a cubin or a fatbin, or an entry in a
// library, which may come with sources. The agent links or loads such a file as it is.
class Prebuilt final : public Source {
 public:
  [[nodiscard]] std::vector<std::string> extensions() const override {
    return {".ptx", ".cubin", ".fatbin", ".so", ".a"};
  }
  void read_keys(const suite::Keys& keys, suite::Test& test) const override;
};

}  // namespace sil::code
