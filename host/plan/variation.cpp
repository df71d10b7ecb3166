#include "host/plan/variation.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

namespace sil::plan {
namespace {

// In the order of Variation::Kind.
constexpr std::array<std::string_view, 14> kKindNames = {
    "zeros", "silence", "ties",     "clipped", "negative", "masked", "infinite",
    "wide",  "large",   "extremes", "near",    "only",     "scaled", "placed"};

// Removes the start of `text`, up to the first of `ends`, and returns it.
std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

template <class Integer>
std::optional<Integer> integer_in(std::string_view text) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

Number value_in(std::string_view text) {
  if (const auto value = integer_in<std::int64_t>(text); value && text != "-0") return *value;
  if (const auto value = integer_in<std::uint64_t>(text)) return *value;
  return std::strtod(std::string(text).c_str(), nullptr);
}

}  // namespace

std::string suffix_of(const Variations& variations) {
  std::string suffix;
  for (const Variation& variation : variations) {
    suffix.append("+").append(kKindNames.at(static_cast<std::size_t>(variation.kind)));
    if (variation.argument) suffix += std::to_string(*variation.argument);
    for (const Number& value : variation.values) {
      std::string text = std::visit([](auto each) { return fmt::format("{}", each); }, value);
      std::erase(text, '+');
      suffix.append("_").append(text);
    }
  }
  return suffix;
}

// Whatever does not parse is caught by spelling the suffix again.
std::optional<Variations> variations_in(std::string_view suffix) {
  Variations variations;
  for (std::string_view rest = suffix; !rest.empty();) {
    rest.remove_prefix(1);
    const auto* name = std::ranges::find(kKindNames, take_until(rest, "0123456789_+"));
    if (name == kKindNames.end()) return std::nullopt;
    Variation& variation = variations.emplace_back();
    variation.kind = static_cast<Variation::Kind>(name - kKindNames.begin());
    variation.argument = integer_in<std::size_t>(take_until(rest, "_+"));
    while (rest.starts_with('_')) {
      rest.remove_prefix(1);
      variation.values.push_back(value_in(take_until(rest, "_+")));
    }
  }
  if (suffix_of(variations) != suffix) return std::nullopt;
  return variations;
}

}  // namespace sil::plan
