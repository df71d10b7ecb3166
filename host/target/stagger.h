#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/result/result.h"

// Running the threads of a block one at a time, on a GPU. run.proto says more about each field.
namespace sil::target {

struct Stagger {
  enum class Order { together, warps_up, warps_down, lanes_up, lanes_down };

  Order order = Order::together;
  // Threads wait only at these points of the table. The end is not included.
  unsigned first_point = 0;
  unsigned end_point = 0;
};

struct StaggerTable {
  // The code that can follow a point before the threads next wait for each other.
  struct Stretch {
    std::vector<SourceLine> writes;
    std::vector<SourceLine> reads;
    bool is_of_shared_memory = false;
    bool is_elementwise = false;
  };
  struct Point {
    // As the source spells it.
    std::string function;
    std::optional<SourceLine> line;
    bool is_start = false;
    std::optional<Stretch> of_warps;
    std::optional<Stretch> of_lanes;
  };

  std::vector<Point> points;
  bool has_float_atomics = false;
};

}  // namespace sil::target
