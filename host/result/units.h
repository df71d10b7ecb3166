#pragma once

#include <string>

// Quantities as messages and reports spell them.
namespace sil {

// "3.65 us", "12.0 ms".
std::string time_text(double seconds);
// "512 B", "4.19 MB".
std::string bytes_text(double bytes);

}  // namespace sil
