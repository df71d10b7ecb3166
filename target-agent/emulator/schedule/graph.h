#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace sil::emulator {

// Work that can be run again and again: a CUDA graph, or an executable one.
struct Graph {
  struct Node {
    // Null for a node that only orders others.
    std::function<void()> action;
    // The indices of nodes before this one.
    std::vector<std::size_t> after;
  };

  // Whether each node is one of `ends`, or comes before one.
  [[nodiscard]] bool is_all_before(std::vector<std::size_t> ends) const;
  // Of the nodes that are free to run, the first goes first, or if `reversed` the last.
  void run(bool reversed) const;

  std::vector<Node> nodes;
  bool has_kernels = false;
};

}  // namespace sil::emulator
