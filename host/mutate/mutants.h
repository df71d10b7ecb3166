#pragma once

#include "host/mutate/device_code.h"

namespace sil::mutate {

// One small fault in a text. It keeps every line's number.
struct Mutant {
  // "bound", "operator", "constant", "barrier" or "atomic".
  std::string_view kind;
  std::size_t offset = 0;
  unsigned line = 0;
  std::string original;
  std::string replacement;
  // The replacement as reports show it: shorter, for an atomic.
  std::string shown;
  // It lies under an #if, and so may never be compiled.
  bool conditional = false;
  // A `sil: no-mutate` comment says that it is equivalent.
  bool marked = false;

  // "< to <=".
  [[nodiscard]] std::string change() const { return original + " to " + shown; }
  [[nodiscard]] std::string applied_to(std::string text) const {
    return text.replace(offset, original.size(), replacement);
  }
};

// In the order of the text, which `tokens` must come from.
std::vector<Mutant> find_mutants(std::string_view text, const Tokens& tokens,
                                 std::span<const DeviceBody> bodies);

}  // namespace sil::mutate
