#include "host/examine/growth.h"

#include <algorithm>
#include <utility>

namespace sil::examine {
namespace {

using namespace std::chrono_literals;

// The search ends with the first of these three.
constexpr std::uint64_t kMostLeakingCalls = 4096;
constexpr std::uint64_t kMostLeakedBytes = std::uint64_t{1} << 30;
constexpr auto kLongestSearch = 5s;

// Time alone does not end it before this, so that a slow machine gives the same verdict.
constexpr std::uint64_t kCallsWhateverTheyTake = 160;

// Nor does memory before this, unless a quarter of the device's is taken.
constexpr std::uint64_t kCallsWhateverTheyHold = 40;

// Less is no evidence.
constexpr std::uint64_t kLeastLeakingRuns = 3;

constexpr std::uint64_t kMostRunsAtOnce = 128;

std::uint64_t footprint_of(const target::Holding& holding) {
  return holding.bytes + holding.overhead_bytes;
}

}  // namespace

void Growth::add_run(std::span<const target::Holding> grown) {
  ++runs_;
  if (grown.empty()) {
    ++pause_;
    return;
  }
  ++runs_that_grew_;
  longest_pause_ = std::max(longest_pause_, std::exchange(pause_, 0));
  for (const target::Holding& holding : grown) {
    Kind& kind = kinds_.try_emplace(holding.what, Kind{holding}).first->second;
    kind.last = holding;
    kind.last_run = runs_;
  }
}

std::uint64_t Growth::bytes_added() const {
  std::uint64_t bytes = 0;
  for (const auto& [what, kind] : kinds_)
    bytes += footprint_of(kind.last) - std::min(footprint_of(kind.first), footprint_of(kind.last));
  return bytes;
}

std::uint64_t Growth::bytes_allowed() const {
  const std::uint64_t most = device_bytes_ / 4;
  return calls() < kCallsWhateverTheyHold ? most : std::min(most, kMostLeakedBytes);
}

Growth::State Growth::state(std::chrono::duration<double> spent) const {
  if (pause_ > 2 * longest_pause_ + 1) return State::stopped;
  if (!is_steady()) return State::unknown;
  const bool is_spent = calls() >= kMostLeakingCalls || bytes_added() >= bytes_allowed() ||
                        (spent >= kLongestSearch && calls() >= kCallsWhateverTheyTake);
  return is_spent ? State::endless : State::unknown;
}

std::uint64_t Growth::runs_wanted() const {
  if (runs_ == 0) return 2;
  const std::uint64_t bytes = bytes_added();
  const std::uint64_t by_memory =
      (bytes_allowed() - std::min(bytes, bytes_allowed())) / (bytes / runs_ + 1);
  const std::uint64_t by_calls =
      (kMostLeakingCalls - std::min(calls(), kMostLeakingCalls)) / calls_in_run_;
  return std::clamp<std::uint64_t>(std::min({runs_ / 2, by_memory, by_calls}), 1, kMostRunsAtOnce);
}

bool Growth::is_steady() const {
  return pause_ <= longest_pause_ && runs_that_grew_ >= kLeastLeakingRuns;
}

bool Growth::goes_on_in(const std::string& what) const {
  const auto kind = kinds_.find(what);
  // Another kind may have gone on growing long after this one stopped.
  return kind != kinds_.end() && kind->second.last_run * 4 >= (runs_ - pause_) * 3;
}

}  // namespace sil::examine
