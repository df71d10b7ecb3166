#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace sil::reference {

// Why an added case was not run. It is no evidence then, and neither a failure nor an error.
// Recordings hold these numbers, so new ones go last.
enum class Omission : std::uint8_t {
  // The reference or `prepare` crashed, hung or raised an error.
  unanswered,
  // The reference overflowed, or made a NaN.
  undefined,
  too_slow,
  not_recorded,
};

// The added cases that a recording knows, by id. Those that it holds have no omission.
using AddedCases = std::map<std::string, std::optional<Omission>>;

}  // namespace sil::reference
