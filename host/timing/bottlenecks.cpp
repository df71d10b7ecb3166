#include "host/timing/bottlenecks.h"

#include <fmt/core.h>

#include <array>
#include <set>

#include "host/result/units.h"

namespace sil::timing {
namespace {
using Bottleneck = Timeline::Bottleneck;

constexpr double kWorthNaming = 0.2;
// Any call leaves the GPU idle while it launches and waits.
constexpr double kIdleAnyway = 50e-6;

bool crosses_bus(const Activity& span) { return span.direction != Activity::Direction::other; }

class Analysis {
 public:
  explicit Analysis(const Trace& recorded) : recorded_(recorded) {
    // Nothing is known of what follows a cut.
    if (recorded.is_cut) horizon_ = recorded.spans.rbegin()->start;
    whole_ = seconds_of([](const Activity& span) { return span.kind == Activity::Kind::function; });
  }

  std::vector<Bottleneck> name_all() && {
    name_copies();
    name_allocation();
    name_round_trips();
    name_idleness();
    name_small_launches();
    std::stable_sort(named_.begin(), named_.end(),
                     [](const auto& a, const auto& b) { return a.seconds > b.seconds; });
    return std::move(named_);
  }

 private:
  // In which any such span lasted.
  template <class Counts>
  [[nodiscard]] double seconds_of(const Counts& counts) const {
    std::int64_t total = 0;
    std::int64_t until = INT64_MIN;
    for (const Activity& span : recorded_.spans) {
      const std::int64_t end = std::min(span.end, horizon_);
      if (end <= until || !counts(span)) continue;
      total += end - std::max(span.start, until);
      until = end;
    }
    return total / 1e9;
  }

  [[nodiscard]] std::string share_text(double seconds) const {
    return fmt::format("{} ({:.0f}% of {})", time_text(seconds), 100 * seconds / whole_,
                       time_text(whole_));
  }

  // The host waits in a call for a copy of pageable memory much longer than the GPU works on it.
  void name_copies() {
    std::set<std::uint32_t> calls;
    double bytes = 0;
    bool is_pageable = false;
    for (const Activity& span : recorded_.spans) {
      if (!crosses_bus(span)) continue;
      calls.insert(span.correlation);
      bytes += span.bytes;
      is_pageable = is_pageable || span.is_pageable;
    }
    const auto is_kernel = [](const Activity& span) { return span.kind == Activity::Kind::kernel; };
    const double beside_kernels =
        seconds_of([&](const Activity& span) {
          return is_kernel(span) || crosses_bus(span) ||
                 (span.kind == Activity::Kind::cuda_call && calls.contains(span.correlation));
        }) -
        seconds_of(is_kernel);
    if (beside_kernels < kWorthNaming * whole_) return;
    named_.push_back(
        {"copies",
         fmt::format("Copies of {} between the host and the GPU take {} while no kernel runs. {}",
                     bytes_text(bytes), share_text(beside_kernels),
                     is_pageable ? "Keep data on the GPU, or pin its memory on the host."
                                 : "Keep data on the GPU, or overlap copies with kernels."),
         beside_kernels});
  }

  // cudaFree also waits for the GPU, which is not its cost.
  void name_allocation() {
    const auto is_work = [](const Activity& span) { return span.is_on_gpu(); };
    const double seconds =
        seconds_of([&](const Activity& span) { return is_work(span) || is_allocation(span); }) -
        seconds_of(is_work);
    if (seconds < kWorthNaming * whole_) return;
    named_.push_back({"allocation",
                      fmt::format("Allocating and freeing memory takes {}. Allocate once, outside "
                                  "the call.",
                                  share_text(seconds)),
                      seconds});
  }

  void name_round_trips() {
    std::vector<const Activity*> came_down;
    double bytes = 0;
    std::int64_t nanoseconds = 0;
    for (const Activity& span : recorded_.spans) {
      if (span.kind == Activity::Kind::function) came_down.clear();
      if (span.host_address == 0) continue;
      if (span.direction == Activity::Direction::to_host) {
        came_down.push_back(&span);
        continue;
      }
      const auto overlap = [&](const Activity* down) {
        return static_cast<std::int64_t>(
            std::min(down->host_address + down->bytes, span.host_address + span.bytes) -
            std::max(down->host_address, span.host_address));
      };
      const auto same = std::find_if(came_down.begin(), came_down.end(),
                                     [&](const Activity* down) { return overlap(down) > 0; });
      if (same == came_down.end()) continue;
      bytes += overlap(*same);
      nanoseconds += (*same)->end - (*same)->start + span.end - span.start;
      came_down.erase(same);
    }
    if (bytes == 0) return;
    named_.push_back({"round-trip",
                      fmt::format("{} are copied down to the host and straight up again, which "
                                  "takes {}. Leave them on the GPU.",
                                  bytes_text(bytes), share_text(nanoseconds / 1e9)),
                      nanoseconds / 1e9});
  }

  void name_idleness() {
    const double idle = whole_ - seconds_of([](const Activity& span) { return span.is_on_gpu(); });
    const auto calls =
        std::count_if(recorded_.spans.begin(), recorded_.spans.end(),
                      [](const Activity& span) { return span.kind == Activity::Kind::function; });
    if (idle < 0.5 * whole_ || idle < kIdleAnyway * calls) return;
    named_.push_back(
        {"idle-gpu",
         fmt::format("The GPU is idle for {}, while it waits for the host.", share_text(idle)),
         idle});
  }

  void name_small_launches() {
    const auto is_small = [&](const Activity& span) {
      return span.kind == Activity::Kind::kernel && span.blocks < recorded_.multiprocessors;
    };
    const Activity* longest = nullptr;
    std::size_t count = 0;
    for (const Activity& span : recorded_.spans) {
      if (!is_small(span)) continue;
      ++count;
      if (longest == nullptr || span.end - span.start > longest->end - longest->start)
        longest = &span;
    }
    const double seconds = seconds_of(is_small);
    const double all =
        seconds_of([](const Activity& span) { return span.kind == Activity::Kind::kernel; });
    if (longest == nullptr || seconds < kWorthNaming * all) return;
    named_.push_back(
        {"small-launches",
         fmt::format(
             "{} too small to fill the GPU's {} multiprocessors, for {}. The longest is {}, "
             "with {} x {} threads.",
             count == 1 ? "1 launch is" : fmt::format("{} launches are", count),
             recorded_.multiprocessors, share_text(seconds),
             longest->name.substr(0, longest->name.find_first_of("(<")), longest->blocks,
             longest->threads),
         seconds});
  }

  const Trace& recorded_;
  std::int64_t horizon_ = INT64_MAX;
  double whole_ = 0;
  std::vector<Bottleneck> named_;
};

}  // namespace

bool is_allocation(const Activity& span) {
  constexpr std::array kWords = {"Malloc", "Alloc", "Free", "HostRegister", "HostUnregister"};
  return span.kind == Activity::Kind::cuda_call &&
         std::any_of(kWords.begin(), kWords.end(),
                     [&](const char* word) { return span.name.find(word) != std::string::npos; });
}

std::vector<Bottleneck> bottlenecks_of(const Trace& recorded) {
  return recorded.spans.empty() ? std::vector<Bottleneck>() : Analysis(recorded).name_all();
}

}  // namespace sil::timing
