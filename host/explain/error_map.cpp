#include "host/explain/error_map.h"

#include "host/data/array.h"

namespace sil::explain {
namespace {

constexpr std::uint64_t kMostRows = 64;
constexpr std::uint64_t kMostColumns = 128;
constexpr std::size_t kShown = 96;
constexpr std::size_t kPiece = std::size_t{1} << 20;

std::uint64_t ceil_div(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

// The last dimension, or with the lanes or channels that follow it the last but one.
std::uint64_t columns_of(const Shape& whole) {
  const Shape shape = data::without_ones(whole);
  if (shape.empty()) return 1;
  const bool has_lanes = shape.size() > 2 && shape.back() <= 4;
  return shape.back() * (has_lanes ? shape[shape.size() - 2] : 1);
}

}  // namespace

ErrorMap map_of(const Snapshot::WrongOutput& output) {
  const std::size_t count = output.got.count();
  ErrorMap map{.argument = output.name, .shape = output.shape};
  if (count == 0) return map;
  map.columns = columns_of(output.shape);
  const std::uint64_t rows = count / map.columns;
  map.cell_rows = ceil_div(rows, kMostRows);
  map.cell_columns = ceil_div(map.columns, kMostColumns);
  const std::size_t width = ceil_div(map.columns, map.cell_columns);
  std::vector<std::uint64_t> wrong(ceil_div(rows, map.cell_rows) * width);
  std::size_t first_wrong = 0;
  for (std::size_t first = 0; first < count; first += kPiece) {
    const std::size_t length = std::min(kPiece, count - first);
    verdict::Bound bound = output.bound;
    if (bound.own) bound.own = bound.own.slice(first, length);
    for (const std::size_t offset : verdict::failing_indices(
             output.got.slice(first, length), output.want.slice(first, length), bound, length)) {
      const std::size_t at = first + offset;
      if (map.wrong++ == 0) first_wrong = at;
      ++wrong[at / map.columns / map.cell_rows * width + at % map.columns / map.cell_columns];
    }
  }
  for (std::size_t cell = 0; cell < wrong.size(); ++cell) {
    if (cell % width == 0) map.cells.emplace_back();
    const std::uint64_t elements =
        std::min(map.cell_rows, rows - cell / width * map.cell_rows) *
        std::min(map.cell_columns, map.columns - cell % width * map.cell_columns);
    map.cells.back() += static_cast<char>('0' + ceil_div(9 * wrong[cell], elements));
  }
  map.first =
      std::min(first_wrong - std::min(first_wrong, kShown / 3), count - std::min(count, kShown));
  for (std::size_t at = map.first; at < std::min<std::size_t>(count, map.first + kShown); ++at) {
    map.got.push_back(output.got.value(at));
    map.want.push_back(output.want.value(at));
  }
  return map;
}

}  // namespace sil::explain
