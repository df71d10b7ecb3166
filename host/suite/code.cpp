#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <array>
#include <memory>

#include "common/base/file_kinds.h"
#include "host/suite/sections.h"
#include "host/suite/values.h"
#include "host/suite/words.h"

namespace sil::suite {
namespace {

namespace fs = std::filesystem;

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

void check_extension(const Node& node, const fs::path& file, const CodeRules& rules) {
  const std::vector<std::string>& known = rules.extensions();
  if (has_extension_among(file, known)) return;
  node.fail(fmt::format("{} is not a {} or {} file", in_quotes(file.filename().string()),
                        fmt::join(known.begin(), known.end() - 1, ", "), known.back()));
}

// A generator's output has a main() and bindings for MATLAB in folders of their own, and the
// library that it made beside the sources.
std::vector<fs::path> sources_in_folder(const Node& node, const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (is_compiled(entry.path()) && is_file(entry.path())) files.push_back(entry.path());
  }
  if (files.empty()) node.fail(in_quotes(node.text) + " holds no .cu, .cpp or .c file");
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<fs::path> sources_in(const Node& list, const fs::path& folder, const CodeRules& rules) {
  std::vector<fs::path> sources;
  for (const Node& item : list.items()) {
    std::error_code error;
    const bool is_folder = !item.string().empty() && fs::is_directory(folder / item.text, error);
    // A file of the wrong kind is refused as that, whether it exists or not.
    if (!is_folder && item.text.find_first_of("*?[") == std::string::npos)
      check_extension(item, item.text, rules);
    for (const fs::path& file : is_folder ? sources_in_folder(item, resolved(folder, item.text))
                                          : files_matching(item, folder)) {
      check_extension(item, file, rules);
      if (std::count(sources.begin(), sources.end(), file) == 0) sources.push_back(file);
    }
  }
  if (sources.empty()) list.fail(R"("source" names no file)");
  return sources;
}

bool is_column_major_in(const Node& node) {
  static const std::array<std::string, 2> kNames = {"row-major", "column-major"};
  if (node.string() != kNames[0] && node.text != kNames[1]) {
    node.fail("unknown layout " + in_quotes(node.text) + suggestion(node.text, kNames));
  }
  return node.text == kNames[1];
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

void read_function(const Keys& keys, Test& test) {
  test.kind = keys.find("kernel") != nullptr ? Test::Kind::kernel : Test::Kind::entry;
  if (const Node* node = keys.find(test.kind == Test::Kind::kernel ? "kernel" : "entry"))
    test.function = function_in(*node, node->string());
}

void read_object(const Node& node, Test& test) {
  if (cxx::qualifier_of(test.function).empty())
    node.fail(R"(with "object", the entry is a member function such as "Blur::run")");
  if (!test.terminate.empty())
    node.fail(
        R"(a test has "object" or "terminate", not both; the object is destroyed after each run)");
  test.has_object = true;
}

}  // namespace

bool has_extension_among(const fs::path& file, const std::vector<std::string>& extensions) {
  const std::string extension = is_shared_library(file) ? ".so" : file.extension().string();
  return std::ranges::count(extensions, extension) > 0;
}

void read_code(Keys& keys, const CodeRules& rules, const Additions& additions, Test& test) {
  // The sources and the function tell the kind of code, which may imply keys that are missing.
  if (const Node* node = keys.find("source")) test.sources = sources_in(*node, test.folder, rules);
  read_function(keys, test);
  keys.complete(rules.implied_keys(test));
  static_cast<void>(keys.require("source"));
  if (test.function.empty()) read_function(keys, test);
  if (const Node* node = keys.find("layout")) test.is_column_major = is_column_major_in(*node);
  rules.read_keys(keys, test);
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
  test.include.insert(test.include.end(), additions.include.begin(), additions.include.end());
  if (const Node* node = keys.find("object")) read_object(*node, test);
  if (const Node* node = keys.find("compile_commands")) {
    at_line(node->line, [&] { rules.follow_build(resolved(test.folder, node->string()), test); });
  } else if (!additions.compile_commands.empty()) {
    at_line(test.line, [&] { rules.follow_build(additions.compile_commands, test); });
  }
  if (const Node* node = keys.find("timeout")) {
    test.timeout = std::chrono::round<std::chrono::milliseconds>(
        duration_in(*node, std::chrono::milliseconds(1)));
  }
}

}  // namespace sil::suite
