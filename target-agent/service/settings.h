#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "common/os/shared_arena.h"

namespace sil::service {

enum class TargetChoice { automatic, gpu, cpu };

// What an agent was started with.
struct Settings {
  TargetChoice target = TargetChoice::automatic;
  // Its one client is on this machine, and shares its files and memory.
  bool is_private = false;
  // The standard input of a private agent's client, if that lends it.
  std::optional<int> debugger_input;

  std::uint64_t cache_bytes = std::uint64_t{4} << 30;
  // Half, since a board holds the arrays as they came and as its device has them in one memory.
  std::uint64_t case_bytes =
      std::min(os::usable_memory(), os::arena_limit() ? os::arena_limit()->bytes : SIZE_MAX) / 2;
  unsigned waiting_clients = 32;
  // How many tests may have a worker at once. 0 leaves that to the device.
  unsigned parallel_runs = 0;
};

}  // namespace sil::service
