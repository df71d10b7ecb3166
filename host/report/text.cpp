#include "host/report/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cmath>

namespace sil::report {
namespace {

namespace utf = boost::locale::utf;

// Controls, separators and marks that reorder text, and the two characters that XML excludes.
bool is_unsafe(utf::code_point c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069) || c == 0xFFFE || c == 0xFFFF;
}

bool starts_character(char c) { return (static_cast<unsigned char>(c) & 0xC0) != 0x80; }

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* start = next;
    const utf::code_point c = utf::utf_traits<char>::decode(next, text.end());
    const bool invalid = c == utf::illegal || c == utf::incomplete;
    if (invalid) next = start + 1;
    if (!invalid && !is_unsafe(c)) {
      result.append(start, next);
      continue;
    }
    for (; start != next; ++start)
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(*start));
  }
  return result;
}

std::vector<std::string> printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    std::string spaced;
    for (const char c : line) {
      if (c == '\t') {
        spaced.append(8 - spaced.size() % 8, ' ');
      } else {
        spaced += c;
      }
    }
    lines.push_back(printable(spaced));
  }
  return lines;
}

std::size_t width_of(std::string_view text) {
  return std::count_if(text.begin(), text.end(), starts_character);
}

std::string padded(std::string_view text, std::size_t width) {
  return std::string(text).append(width - std::min(width, width_of(text)), ' ');
}

std::string shortened(std::string_view text, std::size_t width) {
  constexpr std::string_view kEllipsis = "...";
  if (width_of(text) <= width) return std::string(text);
  std::size_t end = 0;
  for (std::size_t kept = kEllipsis.size(); kept < width; ++kept) {
    end = std::find_if(text.begin() + end + 1, text.end(), starts_character) - text.begin();
  }
  return std::string(text.substr(0, end)).append(kEllipsis.substr(0, width));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string duration(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", seconds * 1e3);
  if (seconds < 59.95) return fmt::format("{:.1f} s", seconds);
  const long long whole = std::llround(seconds);
  return fmt::format("{} min {} s", whole / 60, whole % 60);
}

std::string text_of(const Setting& setting) {
  return printable(std::visit([](const auto& value) { return fmt::format("{}", value); }, setting));
}

std::string text_of(const Conditions& conditions) {
  std::vector<std::string> facts;
  if (!conditions.model.empty()) facts.push_back(conditions.model);
  if (!conditions.l4t.empty()) facts.push_back("L4T " + conditions.l4t);
  if (!conditions.power_mode.empty()) facts.push_back(conditions.power_mode);
  if (conditions.gpu_mhz) {
    const bool is_locked =
        conditions.gpu_min_mhz && conditions.gpu_min_mhz == conditions.gpu_max_mhz;
    facts.push_back(
        fmt::format("GPU {:.0f} MHz{}", *conditions.gpu_mhz, is_locked ? " (locked)" : ""));
  }
  for (const std::string& cause : conditions.throttled_by) facts.push_back("throttled by " + cause);
  if (conditions.gpu_celsius) facts.push_back(fmt::format("{:.0f} C", *conditions.gpu_celsius));
  if (conditions.watts) {
    facts.push_back(fmt::format("{:.1f} W", *conditions.watts));
  } else {
    for (const auto& [name, watts] : conditions.rails)
      facts.push_back(fmt::format("{} {:.1f} W", name, watts));
  }
  return fmt::format("{}", fmt::join(facts, ", "));
}

std::string Style::of(Verdict verdict, std::string_view text) const {
  switch (verdict) {
    case Verdict::pass: return paint("32", text);
    case Verdict::skip: return paint("33", text);
    case Verdict::error: return paint("1;35", text);
    case Verdict::fail: break;
  }
  return paint("1;31", text);
}

std::string Style::paint(std::string_view code, std::string_view text) const {
  return colour_ && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", code, text)
                                  : std::string(text);
}

}  // namespace sil::report
