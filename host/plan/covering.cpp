#include "host/plan/covering.h"

#include <algorithm>

namespace sil::plan {
namespace {

// Several blocks of threads, and still quick.
constexpr double kModerateElements = 2048;
constexpr std::uint64_t kEnoughElements = 128;

std::uint64_t useful_elements(const Pick& pick) {
  return std::clamp<std::uint64_t>(pick.size.variable_elements, 1, kEnoughElements);
}

// 1 for the ideal size. An axis that is too short counts as much as being eight times off.
double misfit_of(const CaseMaker::Size& size) {
  const double elements = std::max(static_cast<double>(size.variable_elements), 0x1p-30);
  return std::max(elements / kModerateElements, kModerateElements / elements) *
         static_cast<double>(std::uint64_t{1} << 3 * std::min(size.short_axes, 16U));
}

}  // namespace

Covering::Covering(const Space& space, CorePicks picks, std::uint64_t most_bytes)
    : space_(space), picks_(picks), enough_(space.listed_values()) {
  const Pick& cheapest_useful = *std::ranges::max_element(picks, {}, useful_elements);
  most_bytes = std::max(most_bytes, cheapest_useful.size.total_bytes);
  for (const Pick& pick : picks) {
    if (pick.size.total_bytes > most_bytes) break;
    by_preference_.push_back(&pick);
    for (std::size_t list = 0; list < space.lists(); ++list) {
      std::uint64_t& enough = enough_[space.listed_value(pick.coordinates.combination, list)];
      enough = std::max(enough, useful_elements(pick));
    }
  }
  std::ranges::stable_sort(by_preference_, {},
                           [](const Pick* pick) { return misfit_of(pick->size); });
}

template <class Visit>
void Covering::each_value_met(const Pick& pick, const Visit& visit) const {
  for (std::size_t list = 0; list < space_.lists(); ++list) {
    const std::size_t value = space_.listed_value(pick.coordinates.combination, list);
    if (useful_elements(pick) >= enough_[value]) visit(value);
  }
}

std::vector<const Pick*> Covering::beside(const std::function<bool(const Pick&)>& is_given) const {
  std::vector<std::uint64_t> wanted = enough_;
  std::size_t left = wanted.size() - std::ranges::count(wanted, 0);
  const auto meet = [&](std::size_t value) { left -= std::exchange(wanted[value], 0) > 0 ? 1 : 0; };
  for (auto pick = picks_.begin(); left > 0 && pick != picks_.end(); ++pick) {
    if (is_given(*pick)) each_value_met(*pick, meet);
  }
  // First those that meet a wanted value of every list, then of all but one, and so on.
  std::vector<const Pick*> chosen;
  for (std::size_t at_once = space_.lists(); at_once > 0; --at_once) {
    for (auto pick = by_preference_.begin(); left > 0 && pick != by_preference_.end(); ++pick) {
      std::size_t gain = 0;
      each_value_met(**pick, [&](std::size_t value) { gain += wanted[value] > 0 ? 1 : 0; });
      if (gain < at_once) continue;
      each_value_met(**pick, meet);
      chosen.push_back(*pick);
    }
  }
  return chosen;
}

std::vector<const Pick*> Covering::all() const {
  std::vector<const Pick*> chosen = beside([&](const Pick& pick) { return &pick == &best(); });
  chosen.insert(chosen.begin(), &best());
  return chosen;
}

}  // namespace sil::plan
