#include "host/explain/signals.h"

#include <cmath>
#include <set>

#include "host/verdict/indexing.h"

namespace sil::explain {
namespace {

constexpr std::size_t kMostSignals = 12;
constexpr std::size_t kMostOfOneArray = 4;
constexpr std::size_t kStretches = 100;

// The index from `first` up to `end` with the highest score. A NaN is the highest.
template <class Score>
std::size_t peak_of(std::size_t first, std::size_t end, const Score& score) {
  std::size_t peak = first;
  double highest = -INFINITY;
  for (std::size_t index = first; index < end; ++index) {
    const double value = score(index);
    if (std::isnan(value)) return index;
    if (value > highest) peak = index;
    highest = std::max(highest, value);
  }
  return peak;
}

// Within a step: the one that is furthest off, and the first ones.
std::set<std::size_t> elements_to_show(const Tensor& got, const Tensor& want, std::size_t stride) {
  std::set<std::size_t> elements;
  const auto error = [&](std::size_t at) { return std::fabs(got.value(at) - want.value(at)); };
  if (want && stride > 0) elements.insert(peak_of(0, got.count(), error) % stride);
  for (std::size_t i = 0; i < stride && elements.size() < kMostOfOneArray; ++i) elements.insert(i);
  return elements;
}

}  // namespace

void add_signals(const verdict::Question& question, std::size_t argument, const Tensor& got,
                 const Tensor& want, std::vector<Signal>& signals) {
  const std::size_t steps = question.planned.steps.count();
  const std::size_t stride = got.count() / steps;
  const verdict::Indexing indexing(question.test, question.planned, argument);
  for (const std::size_t i : elements_to_show(got, want, stride)) {
    if (signals.size() >= kMostSignals) return;
    const auto at = [&](const Tensor& all, std::size_t step) {
      return all.value(step * stride + i);
    };
    std::set<std::size_t> kept = {0, steps - 1};
    for (std::size_t stretch = 0; stretch < kStretches; ++stretch) {
      const std::size_t first = stretch * steps / kStretches;
      const std::size_t end = (stretch + 1) * steps / kStretches;
      kept.insert(peak_of(first, end, [&](std::size_t step) { return at(got, step); }));
      kept.insert(peak_of(first, end, [&](std::size_t step) { return -at(got, step); }));
      if (!want) continue;
      kept.insert(peak_of(
          first, end, [&](std::size_t step) { return std::fabs(at(got, step) - at(want, step)); }));
    }
    const std::string place = indexing.text_of(i);
    Signal& signal =
        signals.emplace_back(Signal{question.planned.id, place.substr(0, place.rfind(" at step"))});
    for (const std::size_t step : kept) {
      signal.steps.push_back(step);
      signal.got.push_back(at(got, step));
      if (want) signal.want.push_back(at(want, step));
    }
  }
}

}  // namespace sil::explain
