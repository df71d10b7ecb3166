#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What the CPU target tells of the conditions in device code. run.proto says more about each field.
namespace sil::target {

// Both included. There are none if `first` is 0.
struct LineSpan {
  unsigned first = 0;
  unsigned last = 0;
};

struct Condition {
  std::string file;
  unsigned line = 0;
  // The code that runs only if it holds, and only if it does not.
  LineSpan if_true;
  LineSpan if_false;
  // It asks whether a number is NaN or infinite.
  bool classifies = false;
};

struct BranchTable {
  // Other types name a condition by its index here.
  std::vector<Condition> conditions;
  // Sources whose conditions are not among them.
  std::vector<std::string> unfollowed_files;
};

// A way that a condition went in a run.
struct Branch {
  std::uint32_t condition = 0;
  bool holds = false;
  // The compiler knew it, so no input could have changed it.
  bool is_fixed = false;
};

// One evaluation of a condition. One that compares nothing counts as `left != 0`.
struct Evaluation {
  enum class Relation { unequal, equal, less, at_most, greater, at_least };

  std::uint32_t condition = 0;
  std::uint32_t thread = 0;
  Relation relation = Relation::unequal;
  bool is_of_integers = false;
  double left = 0;
  double right = 0;
  // `left - right`, which is exact where large integers are close.
  double gap = 0;
  // It is a repeat of the one that came nearest to going the other way.
  bool is_nearest = false;
};

}  // namespace sil::target
