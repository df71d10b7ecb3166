#include "host/init/ranges.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "host/init/shapes.h"
#include "host/init/symbolic/probes.h"

namespace sil::init {
namespace {

constexpr double kMostElements = 3e6;
constexpr std::array<std::int64_t, 11> kUpperEnds = {100000, 1024, 200, 100, 64, 32,
                                                     16,     10,   6,   4,   2};
// A reference's work may be the product of all sizes.
constexpr std::int64_t kLongestSide = 200;

class RangeChooser {
 public:
  explicit RangeChooser(Model& model) : model_(model) {
    for (const std::string& name : model.sizes()) ranges_[name] = {};
  }

  void run(const Trace& trace) {
    for (const auto* list : {&model_.needs, &model_.conditions}) {
      for (const Polynomial& condition : *list) note_unit(condition);
    }
    for (const std::int64_t end : kUpperEnds) {
      if (end > kLongestSide && ranges_.size() > 1) continue;
      set_upper_ends(end);
      if (fits()) break;
    }
    for (const ModelArray& array : model_.arrays) {
      for (const Polynomial& extent : shape_of(array, model_)) keep_positive(extent);
      keep_positive(array.limit);
    }
    if (model_.launch) {
      for (const Polynomial& blocks : model_.launch->grid) {
        for_each_atom(blocks, [&](const Factor& atom) {
          if (atom->kind == Atom::Kind::ceiling) keep_positive(atom->operands[1]);
        });
        keep_positive(blocks);
      }
      for (const Polynomial& threads : model_.launch->block) keep_positive(threads);
    }
    for (ModelInteger& integer : model_.integers) integer.setting = setting_of(integer, trace);
  }

 private:
  struct Span {
    std::int64_t first = 1;
    std::int64_t last = 1;
    // What it must be a multiple of.
    std::int64_t unit = 1;
  };

  // For n % 4 == 0. Of a product, the last factor is made large enough.
  void note_unit(const Polynomial& condition) {
    const Factor test = condition.atom();
    const Factor rest = test && test->name == "==" ? test->operands[0].atom() : nullptr;
    if (!rest || rest->kind != Atom::Kind::remainder) return;
    const std::set<std::string> names = rest->operands[0].symbols();
    const std::int64_t divisor = rest->operands[1].constant().value_or(0);
    const bool is_plain =
        !names.empty() && exact_quotient(rest->operands[0], symbol(*names.rbegin())).is_known();
    if (!is_plain || divisor <= 0 || divisor > 1 << 20) return;
    Span& range = ranges_[*names.rbegin()];
    range.unit = std::min<std::int64_t>(std::lcm(range.unit, divisor), 1 << 20);
    if (!rest->operands[0].symbol_name().empty()) range.first = range.unit;
  }

  void set_upper_ends(std::int64_t end) {
    for (auto& [name, range] : ranges_) {
      const ModelInteger* integer = model_.free_integer(name);
      range.last = end;
      // The code may hold no more than its program gives it.
      if (integer != nullptr)
        range.last = std::min({end, integer->usual.value_or(end), integer->largest.value_or(end)});
      const std::int64_t least = end >= 64 && range.unit > 1 ? 3 : 1;
      range.last = std::max(range.last / range.unit, least) * range.unit;
    }
  }

  // Bit i of `corner` puts the i-th size at its lower end.
  [[nodiscard]] double at_corner(const Polynomial& value, std::uint64_t corner) const {
    return value_at(value, [&](const std::string& name) {
      const auto found = ranges_.find(name);
      if (found == ranges_.end()) return 1.0;
      const bool is_low = (corner >> (std::distance(ranges_.begin(), found) % 64) & 1) != 0;
      return static_cast<double>(is_low ? found->second.first : found->second.last);
    });
  }

  [[nodiscard]] bool fits() const {
    double elements = 0;
    for (const ModelArray& array : model_.arrays)
      elements += array.size.constant() ? 0 : at_corner(array.size, 0);
    if (elements > kMostElements || !model_.launch) return elements <= kMostElements;
    const auto& [grid, block, shared] = *model_.launch;
    const Polynomial threads = block[0] * block[1] * block[2];
    const auto exceeds = [&](const Polynomial& value, double most) {
      return !value.constant() && at_corner(value, 0) > most;
    };
    return !exceeds(threads, 1024) && !exceeds(shared, 48 << 10) && !exceeds(grid[1], 65535) &&
           !exceeds(grid[2], 65535) && !exceeds(threads * grid[0] * grid[1] * grid[2], 3e7);
  }

  void keep_positive(const Polynomial& value) {
    constexpr std::uint64_t kAllLow = ~std::uint64_t{0};
    const std::set<std::string> names = value.symbols();
    if (names.size() == 1 && ranges_.contains(*names.begin())) {
      Span& range = ranges_[*names.begin()];
      // It may fall as the size grows.
      while (range.last > range.first && at_corner(value, kAllLow) >= 1 &&
             !(at_corner(value, 0) >= 1))
        range.last = std::max(range.first, range.last / 2);
      for (int tries = 0; tries < 4096 && at_corner(value, kAllLow) < 1; ++tries)
        range.first += range.unit;
      range.last = std::max(range.last, range.first);
      return;
    }
    const Polynomial need = comparison(value, ">=", 1);
    for (std::uint64_t corner = 0; corner < 256 && !names.empty(); ++corner) {
      const auto is_excluded = [&](const Polynomial& each) {
        return at_corner(each, corner | corner << 8) == 0;
      };
      if (at_corner(value, corner | corner << 8) >= 1 ||
          std::ranges::any_of(model_.needs, is_excluded))
        continue;
      if (std::ranges::count(model_.needs, need) == 0) model_.needs.push_back(need);
      return;
    }
  }

  std::string setting_of(const ModelInteger& integer, const Trace& trace) const {
    if (integer.value.constant()) return integer.value.text();
    if (!integer.is_free()) return '"' + integer.value.text() + '"';
    if (const auto labels = trace.labels.find(integer.name); labels != trace.labels.end())
      return fmt::format("[{}]", fmt::join(labels->second, ", "));
    const auto found = ranges_.find(integer.name);
    if (found == ranges_.end()) return std::to_string(integer.usual.value_or(2));
    const Span& range = found->second;
    return range.first == range.last ? std::to_string(range.first)
                                     : fmt::format(R"("{}..{}")", range.first, range.last);
  }

  Model& model_;
  std::map<std::string, Span> ranges_;
};

}  // namespace

void choose_ranges(Model& model, const Trace& trace) { RangeChooser(model).run(trace); }

}  // namespace sil::init
