#include "target-agent/emulator/toolchain/device_code.h"

#include <algorithm>

#include "common/cxx/outline.h"

namespace sil::emulator {

std::vector<cxx::Span> DeviceCode::functions() {
  const cxx::Tokens& tokens = text.tokens();
  std::vector<cxx::Span> found;
  for (std::size_t mark = 0; mark < text.size(); ++mark) {
    if (!tokens[mark].is({"__global__", "__device__"}) || !file_of(mark)) continue;
    const cxx::Declaration declared = cxx::declaration_at(tokens, mark);
    // A lambda has no name, and needs no parameters.
    const std::optional<std::size_t> first = tokens[mark - 1] == "]" ? mark : declared.parameters;
    if (!first || !declared.body || tokens[*declared.body].partner <= *declared.body) continue;
    mark = found.emplace_back(cxx::Span{*first, tokens[*declared.body].partner}).end;
  }
  return found;
}

std::optional<unsigned> DeviceCode::file_of(std::size_t at) {
  const auto [known, is_new] = files_.try_emplace(text.tokens().origin_of(at).file);
  if (!is_new) return known->second;
  const std::string path = client_path_of_(known->first);
  if (path.empty()) return std::nullopt;
  const auto listed = std::find(table.files().begin(), table.files().end(), path);
  known->second = listed - table.files().begin();
  if (listed == table.files().end()) table.add_files(path);
  return known->second;
}

}  // namespace sil::emulator
