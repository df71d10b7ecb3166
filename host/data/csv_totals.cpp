#include "host/data/csv_totals.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/tokenizer.hpp>
#include <cmath>
#include <set>

#include "host/data/array.h"
#include "host/data/cell_number.h"

namespace sil::data {
namespace {

using Words = std::set<std::string_view>;

const Words kTotals = {"total",  "totals", "subtotal", "sub-total",   "grand_total",
                       "sum",    "sums",   "summary",  "summe",       "summa",
                       "suma",   "somme",  "gesamt",   "gesamtsumme", "gesamtergebnis",
                       "totaal", "totale", "totalt",   "Σ",           "∑",
                       "Итого",  "合计",   "总计",     "合計"};
const Words kMeans = {"mean",         "average", "avg",      "mittelwert",
                      "durchschnitt", "moyenne", "promedio", "平均"};
const Words kOtherSummaries = {"min", "minimum",  "max",   "maximum", "median", "count",
                               "n",   "std",      "stdev", "stddev",  "sd",     "deviation",
                               "var", "variance", "rms",   "range",   "all",    "overall"};

// Only whole words count, so neither "summer" nor "prefix_sum" has the word "sum".
std::vector<std::string> words_in(const std::string& cell) {
  const std::string lower = boost::to_lower_copy(cell);
  const boost::tokenizer<boost::char_separator<char>> words(
      lower, boost::char_separator<char>(" #*:.,;=/()[]"));
  return {words.begin(), words.end()};
}

bool has_word(const std::string& cell, const Words& known) {
  const std::vector<std::string> words = words_in(cell);
  return std::any_of(words.begin(), words.end(),
                     [&](const std::string& word) { return known.contains(word); });
}

// "Total", "Grand total" and "Sum of all" name a total by themselves, but "prefix sum" does not.
bool names_total(const std::string& cell) {
  std::vector<std::string> words = words_in(cell);
  for (const char* filler : {"grand", "sub", "overall", "-"}) std::erase(words, filler);
  return !words.empty() && kTotals.contains(words[0]);
}

bool names_summary(const std::string& cell) {
  return has_word(cell, kTotals) || has_word(cell, kMeans) || has_word(cell, kOtherSummaries);
}

bool is_numbered(const std::string& label) {
  return (!label.empty() && label[0] >= '0' && label[0] <= '9') || is_number(label);
}

// A spreadsheet rounds the numbers that it saves, but not those that it adds.
bool is_near(double number, double computed) {
  return computed != 0 && std::abs(number - computed) <= 0.01 * std::abs(computed);
}

[[noreturn]] void refuse(const std::string& cell, unsigned line) {
  throw Unusable(
      fmt::format("has {} on line {}, which looks like a total and not like data; remove the row, "
                  "or label it as the others are",
                  cell.empty() ? "no label" : shown(cell), line));
}

}  // namespace

void TotalFinder::see(const Row& row, double number) {
  const bool is_sum = rows_ > 1 && is_near(number, sum_);
  const bool is_mean = rows_ > 1 && is_near(number, sum_ / static_cast<double>(rows_));
  last_sums_up_ = is_sum || is_mean;
  for (std::size_t i = 0; last_sums_up_ && i < std::min(row.cells.size(), last_.cells.size());
       ++i) {
    // A column of words such as "min", "max" and "mean" names the data.
    const std::string& cell = row.cells[i];
    if (i == column_ || cell == last_.cells[i]) continue;
    const bool says_so = (is_sum && has_word(cell, kTotals)) || (is_mean && has_word(cell, kMeans));
    if (says_so && !names_summary(last_.cells[i])) refuse(cell, row.line);
  }
  if (is_numbered(row.cells[0])) {
    ++numbered_rows_;
  } else if (first_summary_.cells.empty() && names_summary(row.cells[0])) {
    first_summary_ = row;
  }
  if (rows_ == 0) {
    first_ = row;
    first_number_ = number;
  }
  ++rows_;
  sum_ += number;
  last_ = row;
}

void TotalFinder::finish() const {
  if (rows_ < 2 || column_ == 0) return;
  if (!first_summary_.cells.empty() && 2 * numbered_rows_ >= rows_)
    refuse(first_summary_.cells[0], first_summary_.line);
  if (rows_ > 2 && names_total(first_.cells[0]) && is_near(first_number_, sum_ - first_number_))
    refuse(first_.cells[0], first_.line);
  const std::string& label = last_.cells[0];
  const bool stands_out = !is_numbered(label) && numbered_rows_ == rows_ - 1;
  if (names_total(label) || (stands_out && (label.empty() || last_sums_up_)))
    refuse(label, last_.line);
}

}  // namespace sil::data
