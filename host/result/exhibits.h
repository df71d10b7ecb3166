#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What a report shows beyond findings. Each is small, whatever the size of the arrays.
namespace sil {

// Lines of a source file, as they were during the run.
struct Excerpt {
  std::string file;
  unsigned first_line = 0;
  std::vector<std::string> lines;
};

// Where one output of a case is wrong.
struct ErrorMap {
  std::string case_id;
  std::string argument;
  // With `steps` it starts with them.
  std::vector<std::uint64_t> shape;
  std::uint64_t wrong = 0;
  // The array is taken as a matrix of this many columns, and cut into cells of equal size.
  std::uint64_t columns = 0;
  std::uint64_t cell_rows = 1;
  std::uint64_t cell_columns = 1;
  // A digit for each cell: 0 if none of it is wrong, else the ninths of it that are, rounded up.
  std::vector<std::string> cells;
  // The flat elements around a wrong one.
  std::uint64_t first = 0;
  std::vector<double> got;
  std::vector<double> want;
};

// One element of an array over the steps of a case.
struct Signal {
  std::string case_id;
  // "u[0]".
  std::string name;
  std::vector<std::uint32_t> steps;
  std::vector<double> got;
  // Empty for an input, and where nothing is wanted.
  std::vector<double> want;
};

}  // namespace sil
