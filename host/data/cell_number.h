#pragma once

#include <optional>
#include <string_view>

// Numbers as spreadsheets write them in cells.
namespace sil::data {

// `decimal_mark` is '.' or ','. The other one, spaces and apostrophes may group the digits of the
// whole part by threes, unless there is an exponent. Every 64-bit integer is exact.
std::optional<long double> number_in_cell(std::string_view cell, char decimal_mark);

// Whether the cell is a number with either decimal mark.
bool is_number(std::string_view cell);

}  // namespace sil::data
