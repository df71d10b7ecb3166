#include "target-agent/tools/device_functions.h"

#include <algorithm>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>

#include "target-agent/emulator/toolchain/edits.h"

namespace sil::tools {
namespace {

using emulator::EditedText;

// Where each token came from, and which ones follow a mark.
class Origins {
 public:
  Origins(std::string_view preprocessed, const EditedText& tokens) {
    unsigned number = 1;
    for (std::string_view rest = preprocessed; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (line.starts_with("#pragma silpil device")) device_marks.push_back(places_.size());
      if (line.starts_with("#pragma silpil shared")) shared_marks.push_back(places_.size());
      while (places_.size() < tokens.size() && tokens[places_.size()].text.data() < rest.data()) {
        places_.push_back({files_.size() - 1, number});
      }
      ++number;
      if (!line.starts_with("# ")) continue;
      std::istringstream marker{std::string(line.substr(2))};
      marker >> number >> std::quoted(files_.emplace_back());
    }
  }

  [[nodiscard]] const std::string& file(std::size_t at) const { return files_[places_[at].file]; }
  [[nodiscard]] unsigned line(std::size_t at) const { return places_[at].line; }

  std::vector<std::size_t> device_marks;
  std::vector<std::size_t> shared_marks;

 private:
  struct Place {
    std::size_t file;
    unsigned line;
  };

  std::vector<std::string> files_{1};
  std::vector<Place> places_;
};

struct Extent {
  // The start of the parameters, which is on the line where gcov counts calls.
  std::size_t first;
  std::size_t closing_brace;
};

// Nothing for a variable or a mere declaration.
std::optional<Extent> definition_after(const EditedText& text, std::size_t mark) {
  std::optional<std::size_t> first;
  if (text[mark - 1] == "]") first = mark;  // A lambda needs no parameters.
  bool has_initializers = false;
  for (std::size_t at = mark; (at = text.find(at, {"(", ":", "{"})) < text.size();
       at = text.skip(at)) {
    if (text[at] == ":") has_initializers = true;
    if (text[at] == "(" && !first && !text.is_any(at - 1, {"__attribute__", "alignas"})) first = at;
    if (text[at] != "{") continue;
    const std::size_t end = text.partner(at);
    if (!first || text[at - 1] == "=" || end >= text.size()) break;
    if (!has_initializers || !text.is_any(end + 1, {",", "{"})) return Extent{*first, end};
  }
  return std::nullopt;
}

}  // namespace

std::vector<v1::CoverageBuild::Function> find_device_functions(std::string_view preprocessed) {
  const EditedText text(preprocessed);
  const Origins origins(preprocessed, text);
  std::vector<v1::CoverageBuild::Function> functions;
  for (const std::size_t mark : origins.device_marks) {
    const auto extent = definition_after(text, mark);
    if (!extent || origins.file(extent->first) != origins.file(extent->closing_brace)) continue;
    v1::CoverageBuild::Function& function = functions.emplace_back();
    function.set_file(origins.file(extent->first));
    function.set_first_line(origins.line(extent->first));
    function.set_last_line(origins.line(extent->closing_brace));
    for (const std::size_t shared : origins.shared_marks) {
      if (shared < mark || shared > extent->closing_brace) continue;
      function.add_rewritten_lines(
          origins.line(std::min(text.find(shared, {";"}), extent->closing_brace)));
    }
  }
  return functions;
}

}  // namespace sil::tools
