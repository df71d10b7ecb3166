#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "proto/wire/faults.h"
#include "target-agent/emulator/checks/check.h"
#include "target-agent/emulator/faults.h"

namespace sil::emulator {

// Reports threads of a block that wait at different barriers. A GPU may pair such barriers, as the
// scheduler does, but CUDA leaves that undefined.
class BarrierCheck final : public Check {
 public:
  static constexpr const char* kName = "barriers";
  using Check::Check;

  void on_block_barrier(const Arrival& arriving, const Arrival& first) override {
    if (!is_same(arriving.site, first.site) && !has_found_) report(arriving.site, first);
  }

 private:
  static bool is_same(silpil_cpu::Site a, silpil_cpu::Site b) {
    return a.line == b.line && (a.file == b.file || std::string_view(a.file) == b.file);
  }

  [[gnu::noinline]] void report(silpil_cpu::Site site, Arrival first) {
    v1::Fault fault = wire::make_fault(
        v1::Fault::SYNC,
        fmt::format("{} came to the barrier at {}, while thread {} waited at the one at {}",
                    kernel_.describe_thread(), text_of(site), text_of(first.thread),
                    text_of(first.site)));
    add_line(fault, site);
    add_line(fault, first.site);
    has_found_ = !kernel_.waives(fault);
    if (has_found_) kernel_.report(fault);
  }

  bool has_found_ = false;
};

}  // namespace sil::emulator
