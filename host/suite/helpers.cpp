#include <fmt/core.h>

#include "common/base/file_kinds.h"
#include "host/suite/enums.h"
#include "host/suite/sections.h"
#include "host/suite/values.h"
#include "host/suite/words.h"

namespace sil::suite {
namespace {
namespace fs = std::filesystem;
using Language = HostFunction::Language;

std::vector<HostFunction::Taking> takings_in(std::string_view list) {
  std::vector<HostFunction::Taking> takings;
  while (!trimmed(list).empty()) {
    const std::string_view item = list.substr(0, list.find(','));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
    const std::optional<Number> constant = value_of_literal(item);
    takings.push_back({constant ? "" : std::string(trimmed(item)), constant});
  }
  return takings;
}

HostFunction host_function_in(const Node& node, Purpose purpose, const fs::path& folder) {
  const std::string_view text = trimmed(node.string());
  const std::size_t colon = text.find(':');
  const std::string file(trimmed(text.substr(0, colon)));
  const std::string extension = fs::path(file).extension();
  const bool is_fmu =
      purpose == Purpose::plant && extension == ".fmu" && colon == std::string_view::npos;
  if (colon == std::string_view::npos && !is_fmu) {
    node.fail(
        fmt::format(R"({} needs "file:function", not {})", in_quotes(node.key), in_quotes(text)));
  }
  const bool is_script = is_among(extension, {".py", ".m"});
  if (!is_fmu && !is_script && !is_header(file) && !is_compiled(file)) {
    node.fail(in_quotes(file) + " is not a C, C++, CUDA, .py or .m file");
  }
  if (!is_file(folder / file)) fail_missing(node, "file", file);
  if (is_fmu) return {resolved(folder, file), fs::path(file).filename(), Language::fmu};

  std::string_view name = trimmed(text.substr(colon + 1));
  HostFunction function{resolved(folder, file)};
  if (const std::size_t open = name.rfind('(');
      purpose == Purpose::reference && name.ends_with(')') && open != std::string_view::npos) {
    function.arguments = takings_in(name.substr(open + 1, name.size() - open - 2));
    name = trimmed(name.substr(0, open));
  }
  if (is_script && !is_identifier(name))
    node.fail(in_quotes(name) + " is not the name of a function");
  function.function = is_script ? std::string(name) : function_in(node, name);
  if (is_script) function.language = extension == ".py" ? Language::python : Language::octave;
  return function;
}

}  // namespace

void read_helpers(const Keys& keys, Test& test) {
  for (const Purpose purpose : kPurposes) {
    if (const Node* node = keys.find(key_of(purpose))) {
      test.helpers[purpose] = host_function_in(*node, purpose, test.folder);
    }
  }
  constexpr std::chrono::microseconds kLeast(1);
  if (const Node* node = keys.find("deadline")) test.deadline = duration_in(*node, kLeast);
  if (const Node* node = keys.find("step_size")) test.step_size = duration_in(*node, kLeast);
}

}  // namespace sil::suite
