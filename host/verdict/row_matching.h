#pragma once

#include <vector>

#include "host/tensor/tensor.h"

namespace sil::verdict {

// Some of the numbers of each row, on both sides.
struct Columns {
  Tensor got;
  Tensor want;
  // They are right only if equal. Otherwise rounding may have moved them, and so changed their
  // order.
  bool are_exact = false;
};

// For each of the wanted rows, the row that was got in its place. Whatever the pairing, each row is
// used once, so a poor one can only fail a test and never pass it.
std::vector<std::size_t> match_rows(const std::vector<Columns>& columns, std::size_t rows);

}  // namespace sil::verdict
