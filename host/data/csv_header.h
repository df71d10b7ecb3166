#pragma once

#include "host/data/csv_rows.h"

namespace sil::data {

// Whether `row`, which has no number and stands right above a table of `width` columns, could be
// the first row of that table. Skipping such a row as a header would lose data in silence.
bool may_be_data(const Row& row, std::size_t width);

}  // namespace sil::data
