#pragma once

#include <span>

#include "host/plan/resolve.h"

namespace sil::plan {

// A point of the space that is to be tested, before its case is made.
struct Pick {
  Coordinates coordinates;
  CaseMaker::Size size;
  // It gets every default distribution, rather than the one of its coordinates.
  bool is_anchor = false;
  Origin origin = Origin::core;
};

// The core picks of one choice of defines, smallest first.
using CorePicks = std::span<const Pick>;

}  // namespace sil::plan
