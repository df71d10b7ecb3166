#include "host/suite/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "host/suite/words.h"

namespace sil::suite {
namespace fs = std::filesystem;

bool is_cpp_name(std::string_view name) {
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

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool is_range(const Node& node) {
  return node.kind == Node::Kind::string && node.text.find("..") != std::string::npos;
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

void fail_missing(const Node& node, std::string_view what, std::string_view name) {
  const bool backslash = name.find('\\') != std::string_view::npos;
  node.fail(
      fmt::format("there is no {} {}; {}", what, in_quotes(name),
                  backslash ? "separate folders with \"/\"" : "paths start at the suite's folder"));
}

std::string function_in(const Node& node, std::string_view name) {
  if (!is_cpp_name(trimmed(name))) {
    node.fail(in_quotes(name) + R"( is not a C++ function name such as "ns::reduce<float, 256>")");
  }
  return std::string(trimmed(name));
}

std::chrono::duration<double> duration_in(const Node& node, std::chrono::microseconds least) {
  constexpr std::string_view kWanted = R"(a time with its unit, such as "2s" or "500ms")";
  if (node.kind != Node::Kind::string) node.fail_kind(kWanted);
  const std::string_view text = trimmed(node.text);
  double count = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  const std::string_view unit = trimmed(text.substr(end - text.data()));
  if (end == text.data() || !is_among(unit, {"us", "\u00B5s", "ms", "s", "min"})) {
    node.fail(fmt::format("{} needs {}, not {}", in_quotes(node.key), kWanted, in_quotes(text)));
  }
  const double microseconds = count * (unit == "min"  ? 60e6
                                       : unit == "s"  ? 1e6
                                       : unit == "ms" ? 1e3
                                                      : 1);
  if (!(microseconds >= static_cast<double>(least.count()) && microseconds <= 24 * 3600e6)) {
    node.fail(fmt::format("{} must be from 1 {} to 24 hours", in_quotes(node.key),
                          least.count() < 1000 ? "us" : "ms"));
  }
  return std::chrono::duration<double>(microseconds / 1e6);
}

}  // namespace sil::suite
