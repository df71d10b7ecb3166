#include "host/result/units.h"

#include <fmt/core.h>

#include <array>

namespace sil {
namespace {

// Each unit is a thousand of the one before.
template <std::size_t Count>
std::string scaled(double value, const std::array<const char*, Count>& units) {
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < Count; ++unit) value /= 1000;
  return fmt::format("{:.{}f} {}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0, units[unit]);
}

}  // namespace

std::string time_text(double seconds) { return scaled(seconds * 1e6, std::array{"us", "ms", "s"}); }

std::string bytes_text(double bytes) {
  if (bytes < 1000) return fmt::format("{:.0f} B", bytes);
  return scaled(bytes / 1000, std::array{"kB", "MB", "GB", "TB"});
}

}  // namespace sil
