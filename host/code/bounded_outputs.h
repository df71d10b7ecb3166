#pragma once

#include "host/suite/test.h"

namespace sil::code {

// Whether the declared shape of this array is only a bound, within which the code and the reference
// each say how large it is. Only a script can say so as a reference, and an `extent` says it for
// both.
inline bool may_size_itself(const suite::Test& test, const suite::Declared& array) {
  return array.role == suite::Role::out && test.kind == suite::Test::Kind::entry && !test.steps &&
         (!array.comparison || array.comparison->extent.empty()) &&
         test.has(suite::Purpose::reference) &&
         test.helpers.at(suite::Purpose::reference).is_script();
}

}  // namespace sil::code
