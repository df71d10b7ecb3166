#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory>

#include "host/suite/sections.h"
#include "host/suite/words.h"

namespace sil::suite {
namespace {

namespace fs = std::filesystem;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

fs::path resolved(const fs::path& folder, const fs::path& path) {
  fs::path plain = (folder / path).lexically_normal();
  // After a symbolic link, ".." leads elsewhere than its spelling says.
  std::error_code error;
  if (fs::exists(folder / path, error) && !fs::equivalent(plain, folder / path, error)) {
    plain = fs::canonical(folder / path, error);
  }
  return plain.has_filename() ? plain : plain.parent_path();
}

bool is_file(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

[[noreturn]] void fail_missing(const Node& node, std::string_view what, std::string_view name) {
  const bool backslash = name.find('\\') != std::string_view::npos;
  node.fail(
      fmt::format("there is no {} {}; {}", what, in_quotes(name),
                  backslash ? "separate folders with \"/\"" : "paths start at the suite's folder"));
}

std::vector<fs::path> files_matching(const Node& node, const fs::path& folder) {
  const std::string& pattern = node.string();
  if (is_file(folder / pattern)) return {resolved(folder, pattern)};
  if (pattern.find_first_of("*?[") == std::string::npos) fail_missing(node, "file", pattern);

  std::string escaped;
  for (const char c : folder.string()) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') escaped += '\\';
    escaped += c;
  }
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&matches, ::globfree);
  ::glob((fs::path(escaped) / pattern).c_str(), GLOB_NOSORT, nullptr, &matches);
  std::vector<fs::path> files;
  for (const char* match : std::span(matches.gl_pathv, matches.gl_pathc)) {
    if (is_file(match)) files.push_back(resolved(folder, match));
  }
  if (files.empty()) node.fail("no file matches " + in_quotes(pattern));
  std::sort(files.begin(), files.end());
  return files;
}

void check_source_kind(const Node& node, const fs::path& file) {
  const std::string extension = file.extension();
  if (is_among(extension, {".ptx", ".cubin", ".fatbin", ".so", ".a", ".m"})) {
    node.fail(fmt::format("a {} file as a source is not supported yet", extension));
  }
  if (!is_among(extension, {".cu", ".cpp", ".c"})) {
    node.fail(in_quotes(file.filename().string()) + " is not a .cu, .cpp or .c file");
  }
}

std::vector<fs::path> sources_in(const Node& list, const fs::path& folder) {
  std::vector<fs::path> sources;
  for (const Node& item : list.items()) {
    // A file of the wrong kind is refused as that, whether it exists or not.
    if (item.string().find_first_of("*?[") == std::string::npos) check_source_kind(item, item.text);
    for (const fs::path& file : files_matching(item, folder)) {
      check_source_kind(item, file);
      if (std::count(sources.begin(), sources.end(), file) == 0) sources.push_back(file);
    }
  }
  if (sources.empty()) list.fail(R"("source" names no file)");
  return sources;
}

// Names are pasted into generated code, so nothing but a qualified name with template arguments may
// pass.
bool is_function_name(std::string_view name) {
  constexpr std::string_view kInArguments = " ,:+-*&.()";
  std::string outer;
  int angles = 0;
  int parentheses = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (c == '<') {
      ++angles;
    } else if (c == '>') {
      const std::string_view rest = name.substr(i + 1);
      if (--angles < 0 || (angles == 0 && !rest.empty() && !rest.starts_with("::"))) return false;
    } else if (angles == 0) {
      outer += c;
    } else if (!is_word_character(c) && kInArguments.find(c) == std::string_view::npos) {
      return false;
    }
    parentheses += (c == '(' ? 1 : 0) - (c == ')' ? 1 : 0);
    if (parentheses < 0) return false;
  }
  std::string_view rest = outer;
  if (rest.starts_with("::")) rest.remove_prefix(2);
  for (std::size_t end = 0; (end = rest.find("::")) != std::string_view::npos;) {
    if (!is_identifier(trimmed(rest.substr(0, end)))) return false;
    rest.remove_prefix(end + 2);
  }
  return angles == 0 && parentheses == 0 && is_identifier(trimmed(rest)) && !name.starts_with('<');
}

std::string function_in(const Node& node, std::string_view name) {
  if (!is_function_name(trimmed(name))) {
    node.fail(in_quotes(name) + R"( is not a C++ function name such as "ns::reduce<float, 256>")");
  }
  return std::string(trimmed(name));
}

Reference reference_in(const Node& node, const fs::path& folder) {
  const std::string& text = node.string();
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) {
    node.fail(R"("reference" needs "file:function", not )" + in_quotes(text));
  }
  const std::string file(trimmed(text.substr(0, colon)));
  const std::string extension = fs::path(file).extension();
  if (is_among(extension, {".py", ".m"})) {
    node.fail(fmt::format("a {} file as a reference is not supported yet", extension));
  }
  if (!is_among(extension, {".cpp", ".c"}))
    node.fail(in_quotes(file) + " is not a .cpp or .c file");
  if (!is_file(folder / file)) fail_missing(node, "file", file);
  return {resolved(folder, file), function_in(node, std::string_view(text).substr(colon + 1))};
}

// A string may hold several flags, and a flag with its value: "-O3 -gencode arch=...".
void split_flags(std::string_view text, std::vector<std::string>& words) {
  while (!(text = trimmed(text)).empty()) {
    std::size_t end = text.find(" -");
    while (end != std::string_view::npos && text.substr(end, 3) == " - ")
      end = text.find(" -", end + 1);
    const std::string_view flag = trimmed(text.substr(0, end));
    text.remove_prefix(flag.size());
    const std::string_view option = flag.substr(0, flag.find(' '));
    const bool has_value = option.find('=') != std::string_view::npos || !option.starts_with('-') ||
                           (option.size() > 2 && is_among(option.substr(0, 2), {"-D", "-I", "-L"}));
    if (option == flag || has_value) {
      words.emplace_back(flag);
    } else {
      words.emplace_back(option);
      words.emplace_back(trimmed(flag.substr(option.size())));
    }
  }
}

// nvcc takes lists of paths, with commas. A header that is not beside the suite is left to the
// include path.
std::string resolved_list(std::string_view list, const fs::path& folder, bool headers) {
  const std::size_t comma = list.find(',');
  const std::string first(list.substr(0, comma));
  std::string result =
      headers && !is_file(folder / first) ? first : resolved(folder, first).string();
  if (comma == std::string_view::npos) return result;
  return result + "," + resolved_list(list.substr(comma + 1), folder, headers);
}

std::vector<std::string> flags_in(const Node& list, const fs::path& folder) {
  static constexpr std::array<std::string_view, 8> kPathOptions = {"-I",
                                                                   "-L",
                                                                   "-isystem",
                                                                   "-include",
                                                                   "--include-path",
                                                                   "--library-path",
                                                                   "--system-include",
                                                                   "--pre-include"};
  constexpr std::size_t kLongestFlag = 4096;
  std::vector<std::string> flags;
  for (const Node& item : list.items()) {
    if (item.string().size() > kLongestFlag) {
      item.fail(fmt::format("a flag has more than {} characters", kLongestFlag));
    }
    split_flags(item.text, flags);
  }
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const auto* option = std::find_if(kPathOptions.begin(), kPathOptions.end(),
                                      [&](auto each) { return flags[i].starts_with(each); });
    if (option == kPathOptions.end()) continue;
    std::size_t start = 0;
    if (flags[i] != *option) {
      start = option->size() + (flags[i][option->size()] == '=' ? 1 : 0);
    } else if (++i == flags.size()) {
      list.fail(fmt::format("the flag {} needs a path", *option));
    }
    const bool headers = is_among(*option, {"-include", "--pre-include"});
    flags[i] = flags[i].substr(0, start) + resolved_list(flags[i].substr(start), folder, headers);
  }
  return flags;
}

std::string library_in(const Node& node) {
  const std::string& name = node.string();
  const auto allowed = [](char c) {
    return is_word_character(c) || c == '+' || c == '-' || c == '.';
  };
  if (name.empty() || name[0] == '-' || !std::all_of(name.begin(), name.end(), allowed)) {
    node.fail(in_quotes(name) + R"( is not a library name such as "cublas")");
  }
  return name;
}

std::chrono::milliseconds duration_in(const Node& node) {
  constexpr std::string_view kWanted = R"(a time with its unit, such as "2s" or "500ms")";
  if (node.kind != Node::Kind::string) node.fail_kind(kWanted);
  const std::string_view text = trimmed(node.text);
  double count = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  const std::string_view unit = trimmed(text.substr(end - text.data()));
  if (end == text.data() || !is_among(unit, {"ms", "s", "min"})) {
    node.fail(fmt::format("{} needs {}, not {}", in_quotes(node.key), kWanted, in_quotes(text)));
  }
  const double milliseconds = count * (unit == "ms" ? 1 : unit == "s" ? 1e3 : 60e3);
  if (!(milliseconds >= 1 && milliseconds <= 24 * 3600e3)) {
    node.fail(in_quotes(node.key) + " must be from 1 ms to 24 hours");
  }
  return std::chrono::milliseconds(std::llround(milliseconds));
}

}  // namespace

void read_code(const Keys& keys, Test& test) {
  test.sources = sources_in(keys.require("source"), test.folder);
  test.kind = keys.find("kernel") != nullptr ? Test::Kind::kernel : Test::Kind::entry;
  const Node& function = keys.require(test.kind == Test::Kind::kernel ? "kernel" : "entry");
  test.function = function_in(function, function.string());
  if (test.function == "mexFunction") function.fail("mexFunction is not supported yet");
  if (const Node* node = keys.find("init")) test.init = function_in(*node, node->string());
  if (const Node* node = keys.find("terminate"))
    test.terminate = function_in(*node, node->string());
  if (const Node* node = keys.find("include")) {
    for (const Node& item : node->items()) {
      std::error_code error;
      if (!fs::is_directory(test.folder / item.string(), error))
        fail_missing(item, "folder", item.text);
      test.include.push_back(resolved(test.folder, item.text));
    }
  }
  if (const Node* node = keys.find("flags")) test.flags = flags_in(*node, test.folder);
  if (const Node* node = keys.find("libraries")) {
    for (const Node& item : node->items()) test.libraries.push_back(library_in(item));
  }
  if (const Node* node = keys.find("timeout")) test.timeout = duration_in(*node);
  if (const Node* node = keys.find("reference")) test.reference = reference_in(*node, test.folder);
}

}  // namespace sil::suite
