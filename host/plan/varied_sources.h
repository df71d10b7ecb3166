#pragma once

#include <optional>

#include "host/plan/case.h"
#include "host/suite/test.h"

namespace sil::plan {

// What fills an input array under `variation`, in place of `source`. It has no key yet. Absent if
// the variation does not suit the array's type, or would leave the domain that the suite gives it.
std::optional<vectors::Source> varied_source(const Variation& variation,
                                             const suite::Argument& declared, const Argument& array,
                                             const vectors::Source& source);

// Whether some variation could change this input array, which has this source.
bool may_vary(const suite::Argument& declared, const vectors::Source& source);

}  // namespace sil::plan
