#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sil::cxx {

// The preprocessor's `# 12 "file" 1 3`, which says where the next line came from.
struct LineMarker {
  std::string file;
  unsigned line = 1;
  // 1 where a header is entered, and -1 where one is left.
  int step = 0;
  bool is_system_header = false;
};

// Nothing if `line` is not a marker.
std::optional<LineMarker> line_marker_in(std::string_view line);

}  // namespace sil::cxx
