#include "common/cxx/line_marker.h"

#include <charconv>

namespace sil::cxx {

std::optional<LineMarker> line_marker_in(std::string_view line) {
  if (!line.starts_with("# ")) return std::nullopt;
  LineMarker marker;
  const auto [next, error] =
      std::from_chars(line.data() + 2, line.data() + line.size(), marker.line);
  line.remove_prefix(next - line.data());
  const std::size_t close = line.rfind('"');
  if (error != std::errc() || !line.starts_with(" \"") || close < 2) return std::nullopt;
  marker.file = line.substr(2, close - 2);
  for (std::size_t at = 0; (at = marker.file.find('\\', at)) != std::string::npos; ++at)
    marker.file.erase(at, 1);
  for (const char flag : line.substr(close)) {
    marker.step += int{flag == '1'} - int{flag == '2'};
    marker.is_system_header |= flag == '3';
  }
  return marker;
}

}  // namespace sil::cxx
