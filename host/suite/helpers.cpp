#include <fmt/core.h>

#include "common/base/file_kinds.h"
#include "host/suite/sections.h"
#include "host/suite/values.h"
#include "host/suite/words.h"

namespace sil::suite {
namespace {
namespace fs = std::filesystem;
using Language = HostFunction::Language;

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
  if (!is_fmu && !is_script && !is_cuda(file) &&
      !is_among(extension, {".cpp", ".cc", ".cxx", ".c"})) {
    node.fail(in_quotes(file) + " is not a C, C++, CUDA, .py or .m file");
  }
  if (!is_file(folder / file)) fail_missing(node, "file", file);
  if (is_fmu) return {resolved(folder, file), fs::path(file).filename(), Language::fmu};

  const std::string_view name = trimmed(text.substr(colon + 1));
  if (!is_script) return {resolved(folder, file), function_in(node, name)};
  if (!is_identifier(name)) node.fail(in_quotes(name) + " is not the name of a function");
  return {resolved(folder, file), std::string(name),
          extension == ".py" ? Language::python : Language::octave};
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
