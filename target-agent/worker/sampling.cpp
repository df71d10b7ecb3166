#include "target-agent/worker/sampling.h"

#include <chrono>
#include <utility>

#include "common/numbers/statistics.h"

namespace sil::worker {
namespace {
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A GPU that was idle takes this long to raise its clock.
constexpr auto kFirstWarmUp = 200ms;
constexpr auto kWarmUp = 20ms;
constexpr auto kRound = 10ms;
constexpr auto kShortest = 50ms;
constexpr int kFewestSamples = 5;
constexpr int kSamplesForP99 = 100;
constexpr int kEnoughSamples = 100'000;

std::vector<float> repeat_for(Clock::duration duration, const Repeat& repeat) {
  std::vector<float> seconds;
  const auto end = Clock::now() + duration;
  do {
    repeat(seconds);
  } while (Clock::now() < end);
  return seconds;
}

}  // namespace

void warm_up(const Repeat& repeat) {
  static bool is_first = true;
  // The first call may spend all the time on starting the CUDA runtime.
  repeat_for({}, repeat);
  repeat_for(std::exchange(is_first, false) ? kFirstWarmUp : kWarmUp, repeat);
}

void take_samples(const Repeat& repeat, const Revise& revise, std::chrono::milliseconds longest,
                  google::protobuf::RepeatedField<float>& samples) {
  const auto start = Clock::now();
  while (true) {
    std::vector<float> latest = repeat_for(kRound, repeat);
    if (revise) revise(latest);
    samples.Add(latest.begin(), latest.end());
    const auto spent = Clock::now() - start;
    if (samples.size() >= kEnoughSamples) return;
    if (spent >= longest && samples.size() >= kFewestSamples) return;
    if (spent < kShortest || samples.size() < kSamplesForP99) continue;
    if (is_stable({samples.data(), static_cast<std::size_t>(samples.size())})) return;
  }
}

}  // namespace sil::worker
