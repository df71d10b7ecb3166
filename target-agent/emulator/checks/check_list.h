#pragma once

#include <array>
#include <type_traits>

#include "target-agent/emulator/checks/check.h"

namespace sil::emulator {

template <class OneCheck>
struct CheckSlot {
  explicit CheckSlot(RunningKernel& kernel) : check(kernel) {}
  OneCheck check;
};

// One of each check, held by its own type so that the compiler can inline its events.
template <class... Checks>
class CheckList : CheckSlot<Checks>... {
 public:
  static constexpr std::array<const char*, sizeof...(Checks)> kNames = {Checks::kName...};

  explicit CheckList(RunningKernel& kernel) : CheckSlot<Checks>(kernel)... {}

  // Calls `event` with each check, in the order of the list.
  template <class Event>
  [[gnu::always_inline]] void announce(const Event& event) {
    (event(CheckSlot<Checks>::check), ...);
  }

  // Whether all checks that watch accesses have done with this one.
  [[gnu::always_inline]] bool try_plain_access(Region& region, const MemoryAccess& access) {
    return (
        (!kWatchesAccesses<Checks> || CheckSlot<Checks>::check.try_plain_access(region, access)) &&
        ...);
  }

  // Whether they all allow it.
  bool allows_stride(Region& region, const Stride& stride) {
    return ((!kWatchesAccesses<Checks> || CheckSlot<Checks>::check.allows_stride(region, stride)) &&
            ...);
  }

 private:
  template <class OneCheck>
  static constexpr bool kWatchesAccesses =
      !std::is_same_v<decltype(&OneCheck::on_access), decltype(&Check::on_access)>;
};

}  // namespace sil::emulator
