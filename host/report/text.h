#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "host/result/result.h"

namespace sil::report {

// Valid UTF-8 that is safe in a terminal and in XML. Control characters, line breaks among them,
// and invalid bytes are spelled out: "\x1b".
std::string printable(std::string_view text);

// The printable lines of a text, with tabs as spaces and without an empty last line.
std::vector<std::string> printable_lines(std::string_view text);

// These take printable text, and count a character as a column.
std::size_t width_of(std::string_view text);
std::string padded(std::string_view text, std::size_t width);
std::string shortened(std::string_view text, std::size_t width);

// "1 case", "2 cases".
std::string counted(std::size_t count, std::string_view noun);
// "12 ms", "1.3 s", "2 min 5 s".
std::string duration(double seconds);
std::string text_of(const Setting& setting);
// "NVIDIA Jetson Nano, L4T 32.7.1, MAXN, GPU 922 MHz (locked), 41 C, 3.2 W". Not yet printable.
std::string text_of(const Conditions& conditions);

// Colours printable text, or leaves it plain.
class Style {
 public:
  explicit Style(bool colour) : colour_(colour) {}

  [[nodiscard]] std::string bold(std::string_view text) const { return paint("1", text); }
  [[nodiscard]] std::string dim(std::string_view text) const { return paint("2", text); }
  [[nodiscard]] std::string of(Verdict verdict, std::string_view text) const;

 private:
  [[nodiscard]] std::string paint(std::string_view code, std::string_view text) const;

  bool colour_;
};

}  // namespace sil::report
