#pragma once

#include <optional>
#include <string_view>

// Numbers as spreadsheets write them in cells.
namespace sil::data {

// `decimal_mark` is '.' or ','. The other one, spaces and apostrophes may group the digits of the
// whole part by threes. Every 64-bit integer is exact.
std::optional<long double> number_in_cell(std::string_view cell, char decimal_mark);

}  // namespace sil::data
