#include "host/report/lcov.h"

#include <fmt/core.h>

namespace sil::report {
namespace {

struct Share {
  std::size_t found = 0;
  std::size_t hit = 0;

  void add(std::uint64_t count) {
    ++found;
    hit += count > 0 ? 1 : 0;
  }

  // Rounded down, so that only all is 100%.
  [[nodiscard]] std::string text(const char* things) const {
    if (found == 0) return fmt::format("no {}", things);
    const std::size_t tenths = hit * 1000 / found;
    return fmt::format("{} of {} {} ({}.{}%)", hit, found, things, tenths / 10, tenths % 10);
  }
};

struct Shares {
  Share lines;
  Share branches;

  void add(const std::map<unsigned, Coverage::Line>& file) {
    for (const auto& [number, line] : file) {
      lines.add(line.count);
      for (const std::uint64_t taken : line.branches) branches.add(taken);
    }
  }
};

}  // namespace

std::string to_lcov(const Coverage& coverage) {
  std::string text;
  for (const auto& [file, lines] : coverage.files) {
    text += fmt::format("TN:\nSF:{}\n", file);
    for (const auto& [number, line] : lines) {
      text += fmt::format("DA:{},{}\n", number, line.count);
      for (std::size_t i = 0; i < line.branches.size(); ++i) {
        text += fmt::format("BRDA:{},0,{},{}\n", number, i,
                            line.count == 0 ? "-" : std::to_string(line.branches[i]));
      }
    }
    Shares shares;
    shares.add(lines);
    text += fmt::format("BRF:{}\nBRH:{}\nLF:{}\nLH:{}\nend_of_record\n", shares.branches.found,
                        shares.branches.hit, shares.lines.found, shares.lines.hit);
  }
  return text;
}

std::string summary_of(const Coverage& coverage) {
  Shares shares;
  for (const auto& [file, lines] : coverage.files) shares.add(lines);
  return fmt::format(
      "Coverage: {}, {}{}", shares.lines.text("lines"), shares.branches.text("branches"),
      coverage.omits_generated_code ? "; code generated from MATLAB is left out" : "");
}

}  // namespace sil::report
