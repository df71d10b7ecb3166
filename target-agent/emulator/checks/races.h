#pragma once

#include <fmt/core.h>

#include <set>
#include <tuple>
#include <utility>

#include "target-agent/emulator/checks/check.h"
#include "target-agent/emulator/checks/omissions.h"
#include "target-agent/emulator/checks/race_detector.h"
#include "target-agent/emulator/checks/wording.h"

namespace sil::emulator {

// Reports two accesses to the same memory, one of them a write, that nothing orders.
class RaceCheck final : public Check {
 public:
  static constexpr const char* kName = "races";
  using Check::Check;

  void on_thread_switch(BlockOrder& block, unsigned rank) override { detector_.enter(block, rank); }
  void on_writes_done() override { detector_.settle(); }
  void on_fence(silpil_cpu::Scope scope) override { detector_.fence(scope); }
  void on_grid_barrier() override { detector_.pass_grid_barrier(); }

  [[gnu::always_inline]] bool try_plain_access(Region& region,
                                               const MemoryAccess& access) override {
    return detector_.check_if_ordered(region, access);
  }

  bool allows_stride(Region& region, const Stride& stride) override {
    return detector_.is_alone(region, stride);
  }
  void on_stride(Region& region, const Stride& stride) override { detector_.keep(region, stride); }

  void on_split(unsigned parts) override { detector_.begin_share(parts); }
  void add_footprint(const Region& region, Footprint& footprint) override {
    detector_.add_footprint(region, footprint);
  }

  void on_access(Region& region, const MemoryAccess& access) override {
    last_code_ = access.code;
    if (has_found_) return;
    detector_.check(region, static_cast<const std::byte*>(access.address), access.bytes,
                    access.mode, access.code);
  }

  void on_write_dated(const Region& region, const void* address, std::size_t bytes,
                      Time time) override {
    detector_.date_write(region, address, bytes, time);
  }

  void on_read_only_load(const Region& region, const MemoryAccess& access) override {
    const auto written = detector_.last_write(region, access.address, access.bytes);
    if (!written) return;
    last_code_ = access.code;
    const Access load{0, detector_.thread(), Access::what_of(access.code, access.mode)};
    report({&region, static_cast<const std::byte*>(access.address), *written, load, true},
           "as memory that the kernel never writes: through `__restrict__`, `__ldg` or a texture");
  }

 private:
  using Place = std::tuple<const Region*, const void*, const void*>;

  void report(const Race& race, const char* cause = "with nothing to order the two") {
    bool& has_told = race.certain ? has_found_ : has_suspected_;
    const Place place(race.region, race.earlier.code_near(last_code_),
                      race.later.code_near(last_code_));
    if (has_told || waived_.contains(place)) return;
    if (race.earlier.time == kUnderWay) cause = "before that asynchronous copy was waited for";
    v1::Fault fault = fault_in(*race.region, v1::Fault::RACE);
    const auto describe = [&](const Access& access, const std::string& object) {
      return fmt::format("{} {} {}{}", kernel_.describe_thread(access.thread),
                         verb_of(access.mode()), object, cite(fault, access.code_near(last_code_)));
    };
    const std::string first = describe(race.earlier, race.region->element_at(race.address));
    const std::string second = describe(race.later, "it");
    fault.set_message(fmt::format("in {}, {}, and {}, {}", kernel_.name(), first, second, cause));
    if (kernel_.waives(fault)) {
      waived_.insert(place);
      return;
    }
    has_told = true;
    race.certain ? kernel_.report(fault) : kernel_.suspect(fault);
  }

  void give_up(const Region& region) {
    if (std::exchange(last_given_up_, &region) == &region) return;
    admit_omission(fmt::format(
        "Races in a part of {} were not looked for: {} touches more than the detector can follow "
        "in its {} MiB, which grow with the machine's memory.",
        region.name, kernel_.name(), AccessPool::default_bytes() >> 20));
  }

  RaceDetector detector_{[this](const Race& race) { report(race); },
                         [this](const Region& region) { give_up(region); }};
  const Region* last_given_up_ = nullptr;
  const void* last_code_ = nullptr;
  std::set<Place> waived_;
  bool has_found_ = false;
  bool has_suspected_ = false;
};

}  // namespace sil::emulator
