#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "target-agent/emulator/memory/memory.h"

namespace sil::emulator {

struct KernelLaunch;

// Spares a launch that is known to do nothing, as all but the first of a timing loop are.
//
// A launch depends only on its kernel, its arguments and the device's memory. So once it has left
// that memory as it was, it would do so again from the same memory, and find nothing new.
class Repeats {
 public:
  // Calls `run` unless that is known to change nothing.
  void run_if_needed(const KernelLaunch& launch, Memory& memory, const std::function<void()>& run);

  // The running kernel has done what its memory does not show, such as printing.
  void note_other_effect() { has_other_effect_ = true; }
  // The conditions of a run are no part of that memory.
  void forget() { known_.clear(); }

 private:
  struct Known {
    double seconds = 0;
    // A hash of memory that it leaves as it is.
    std::optional<std::size_t> at_rest;
  };

  // By all that describes a launch.
  std::map<std::string, Known> known_;
  bool has_other_effect_ = false;
};

}  // namespace sil::emulator
