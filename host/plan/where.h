#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "host/plan/space.h"

namespace sil::plan {

// One value for each range of a test.
using RangeValues = std::vector<std::int64_t>;

// A test's `where`, applied to the values of its ranges.
class Where {
 public:
  explicit Where(const Space& space);

  [[nodiscard]] bool allows(const Point& point) const {
    return satisfied(point) == conditions_.size();
  }

  // Moves `values` to near ones that are allowed at `point` and not `taken`, one condition of an
  // `&&` at a time. False if it finds none.
  bool settle(Point point, RangeValues& values, const std::set<RangeValues>& taken) const;

 private:
  // How many conditions hold, from the first.
  [[nodiscard]] std::size_t satisfied(const Point& point) const;

  const Space& space_;
  unsigned line_;
  std::vector<suite::Expression> conditions_;
};

}  // namespace sil::plan
