#include "target-agent/tools/device_functions.h"

#include <optional>

#include "target-agent/emulator/toolchain/statements.h"

namespace sil::tools {

std::vector<v1::CoverageBuild::Function> find_device_functions(std::string_view preprocessed) {
  const cxx::Tokens tokens = cxx::tokenize(preprocessed);
  std::vector<v1::CoverageBuild::Function> functions;
  for (const cxx::Pragma& mark : tokens.pragmas) {
    const auto extent =
        mark.text == "silpil device" ? emulator::definition_after(tokens, mark.next) : std::nullopt;
    if (!extent) continue;
    const cxx::LineMarker first = tokens.origin_of(extent->first);
    const cxx::LineMarker last = tokens.origin_of(extent->end);
    if (first.file != last.file) continue;
    v1::CoverageBuild::Function& function = functions.emplace_back();
    function.set_file(first.file);
    function.set_first_line(first.line);
    function.set_last_line(last.line);
    for (const cxx::Pragma& shared : tokens.pragmas) {
      if (shared.next < mark.next || shared.next > extent->end || shared.text != "silpil shared")
        continue;
      function.add_rewritten_lines(
          tokens.origin_of(tokens.find({shared.next, extent->end}, {";"})).line);
    }
  }
  return functions;
}

}  // namespace sil::tools
