#pragma once

#include <fmt/core.h>

#include <utility>

#include "proto/wire/faults.h"
#include "target-agent/emulator/checks/check.h"
#include "target-agent/emulator/faults.h"

namespace sil::emulator {

// Holds the mask of a warp function against the lanes that use it.
class LaneMaskCheck final : public Check {
 public:
  static constexpr const char* kName = "lane-masks";
  using Check::Check;

  void on_warp_call(const WarpCall& call) override {
    if (names(call.mask, call.lane)) return;
    kernel_.fail(
        fault_at(call.site, fmt::format("is lane {}, which its mask {:#010x} at {} leaves out",
                                        call.lane, call.mask, text_of(call.site))));
  }

  // Correct code may discard what such a shuffle gives.
  void on_absent_source(const WarpCall& call) override {
    if (std::exchange(has_suspected_, true)) return;
    const std::string reason = names(call.mask, call.source)
                                   ? "is not running"
                                   : fmt::format("its mask {:#010x} leaves out", call.mask);
    kernel_.suspect(fault_at(call.site, fmt::format("shuffled at {} from lane {}, which {}",
                                                    text_of(call.site), call.source, reason)));
  }

 private:
  static bool names(Lanes mask, unsigned lane) { return (mask >> lane & 1) != 0; }

  [[nodiscard]] v1::Fault fault_at(silpil_cpu::Site site, const std::string& deed) const {
    v1::Fault fault = wire::make_fault(v1::Fault::SYNC, kernel_.describe_thread() + " " + deed);
    add_line(fault, site);
    return fault;
  }

  bool has_suspected_ = false;
};

}  // namespace sil::emulator
