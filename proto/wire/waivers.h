#pragma once

#include <algorithm>
#include <optional>

#include "proto/sil/run.pb.h"

namespace sil::wire {

inline bool covers(const v1::Waiver& waiver, const v1::Fault& fault) {
  if (waiver.kind() != fault.kind()) return false;
  if (!waiver.argument().empty()) return waiver.argument() == fault.argument();
  const std::string ending = "/" + waiver.at().file();
  return std::ranges::any_of(fault.lines(), [&](const v1::SourceLine& line) {
    return line.line() == waiver.at().line() &&
           (line.file() == waiver.at().file() || line.file().ends_with(ending));
  });
}

// Its index among the run's.
inline std::optional<unsigned> waiver_of(const v1::Fault& fault, const v1::Run& run) {
  for (int i = 0; i < run.waivers_size(); ++i) {
    if (covers(run.waivers(i), fault)) return i;
  }
  return std::nullopt;
}

inline bool waives(const v1::Run& run, v1::Fault::Kind kind) {
  return std::ranges::count(run.waivers(), kind, &v1::Waiver::kind) > 0;
}

}  // namespace sil::wire
