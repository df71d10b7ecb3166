#include "common/base/verbose.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>

namespace sil::verbose {
namespace {

// How a line starts, with a 0 for any digit.
constexpr std::string_view kStamp = "[00:00:00.000 ";

std::string own_name;

// The time of day, which the programs of one machine share.
std::string stamp() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  tm parts{};
  ::localtime_r(&now.tv_sec, &parts);
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "[%02d:%02d:%02d.%03ld ", parts.tm_hour, parts.tm_min,
                parts.tm_sec, now.tv_nsec / 1'000'000);
  return text.data();
}

void write_as(std::string_view speaker, std::string_view text) {
  std::string line = stamp().append(speaker).append("] ").append(text);
  // Names come from users' files, and must neither break the line nor steer the terminal.
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace

void detail::write(std::string_view text) { write_as(own_name, text); }

void turn_on(std::string speaker) {
  own_name = std::move(speaker);
  detail::is_on = true;
}

bool pass_on(std::string_view line, std::string_view speaker) {
  const auto fits = [](char form, char c) {
    return form == '0' ? c >= '0' && c <= '9' : c == form;
  };
  const std::size_t end = line.find("] ");
  if (!is_on() || end == std::string_view::npos ||
      !std::ranges::equal(kStamp, line.substr(0, kStamp.size()), fits))
    return false;
  write_as(speaker, line.substr(end + 2));
  return true;
}

std::string duration_text(std::chrono::duration<double> duration) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.3f s", duration.count());
  return text.data();
}

}  // namespace sil::verbose
