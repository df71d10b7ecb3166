#pragma once

#include <cstdint>

#include "host/plan/case.h"
#include "host/plan/space.h"

// What fills each array of a case. The sources that these return have no key yet.
namespace sil::plan {

// Both evaluate a source of the suite, and check it against the array's type and shape.
vectors::Source resolve_input(const suite::Source& source, const suite::Argument& declared,
                              const Argument& array, Steps steps, const Point& point);
void resolve_expected(const suite::Argument& declared, Steps steps, const Point& point,
                      Argument& array);

// Whether an argument is an input that `inputs` does not name.
bool takes_default(const suite::Argument& argument);

// Whether variations give some array of the test integers over their whole range.
bool has_default_integers(const suite::Test& test);

// How many default distributions differ for the arrays of this test. At least one.
unsigned distribution_count(const suite::Test& test);

vectors::Source default_source(unsigned distribution, ElementType type, std::uint64_t elements);

}  // namespace sil::plan
