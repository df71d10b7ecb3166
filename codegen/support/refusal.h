#pragma once

#include <memory>
#include <stdexcept>
#include <string>

namespace sil::codegen {

struct Location {
  // An absolute path.
  std::shared_ptr<const std::string> file;
  unsigned line = 0;
};

// The MATLAB code is wrong, or outside the subset.
struct Refusal : std::runtime_error {
  Refusal(Location where, const std::string& cause, std::string advice = "")
      : std::runtime_error(cause), at(std::move(where)), hint(std::move(advice)) {}

  Location at;
  std::string hint;
};

inline Refusal outside_subset(const Location& at, const std::string& construct,
                              const std::string& hint) {
  return {at, "not in the MATLAB subset: " + construct, hint};
}

}  // namespace sil::codegen
