#pragma once

// Whether a reference has computed something that has no value: an overflow of a signed integer, if
// it was built to report those, or an invalid operation such as 0 / 0 or the conversion of a NaN to
// an integer. Its outputs may look ordinary all the same.
namespace sil::worker {

void forget_undefined_arithmetic();
bool has_met_undefined_arithmetic();

}  // namespace sil::worker
