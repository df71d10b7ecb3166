#include "host/suite/document.h"

#include <fmt/core.h>

#define TOML_MAX_NESTED_VALUES 32
#define TOML_ENABLE_FORMATTERS 0
// toml++ 3.3 and 3.4 assert on some malformed files that they go on to refuse properly.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

#include <algorithm>
#include <array>

#include "host/suite/words.h"

namespace sil::suite {
namespace {

constexpr int kMostKeyParts = 16;
constexpr std::size_t kLongestKey = 200;

// The position after the string that starts at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string triple(3, quote);
  const bool multiline = text.substr(start, 3) == triple;
  for (std::size_t i = start + (multiline ? 3 : 1); i < text.size(); ++i) {
    if (text[i] == '\\' && quote == '"') {
      ++i;
    } else if (!multiline && (text[i] == quote || text[i] == '\n')) {
      return i + 1;
    } else if (multiline && text.substr(i, 3) == triple) {
      return text.find_first_not_of(quote, i);
    }
  }
  return text.size();
}

// Refuses what toml++ does not survive. It limits the nesting of values but not of dotted keys, and
// its behaviour is undefined for some characters beyond ASCII outside strings and comments.
void screen(std::string_view text) {
  const auto fail = [&](std::size_t at, const std::string& cause) {
    throw MistakeAt(1 + std::count(text.begin(), text.begin() + at, '\n'), cause);
  };
  if (text.find('\0') != std::string_view::npos || text.starts_with("\xFF\xFE")) {
    fail(0, "this is not UTF-8 text; save the file as UTF-8");
  }
  int parts = 1;
  for (std::size_t i = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < text.size();) {
    const char c = text[i];
    if (c == '"' || c == '\'') {
      i = end_of_string(text, i);
    } else if (c == '#') {
      i = text.find('\n', i);
    } else {
      if (c == '\n' || c == ',' || c == '=') parts = 1;
      if (c == '.' && ++parts > kMostKeyParts) {
        fail(i, fmt::format("a key is nested more than {} deep", kMostKeyParts));
      }
      if (static_cast<unsigned char>(c) >= 0x80) {
        fail(i,
             "a character outside quotes is not ASCII; is it a curly quote or a no-break space?");
      }
      ++i;
    }
  }
}

Node node_of(const toml::node& from, std::string_view key, unsigned line) {
  Node node{.key = std::string(key), .line = line};
  if (key.size() > kLongestKey) {
    node.fail(fmt::format("the key {} has more than {} characters", in_quotes(key), kLongestKey));
  }
  if (const auto* table = from.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [name, child] : *table) entries.emplace_back(&name, &child);
    std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [name, child] : entries) {
      node.children.push_back(node_of(*child, name->str(), name->source().begin.line));
    }
  } else if (const auto* list = from.as_array()) {
    node.kind = Node::Kind::list;
    node.children.reserve(list->size());
    for (const toml::node& item : *list) {
      node.children.push_back(node_of(item, key, item.source().begin.line));
    }
  } else if (const auto* text = from.as_string()) {
    node.kind = Node::Kind::string;
    node.text = text->get();
  } else if (const auto* integer = from.as_integer()) {
    node.kind = Node::Kind::integer;
    node.value = integer->get();
  } else if (const auto* real = from.as_floating_point()) {
    node.kind = Node::Kind::real;
    node.value = real->get();
  } else if (const auto* boolean = from.as_boolean()) {
    node.kind = Node::Kind::boolean;
    node.value = std::int64_t{boolean->get()};
  } else {
    node.kind = Node::Kind::date;
  }
  return node;
}

}  // namespace

const Node* Node::find(std::string_view name) const {
  for (const Node& child : table()) {
    if (child.key == name) return &child;
  }
  return nullptr;
}

const std::string& Node::string() const {
  if (kind != Kind::string) fail_kind("a string");
  if (text.find('\0') != std::string::npos) fail(in_quotes(key) + " holds a zero byte");
  return text;
}

bool Node::boolean() const {
  if (kind != Kind::boolean) fail_kind("true or false");
  return std::get<std::int64_t>(value) != 0;
}

std::span<const Node> Node::table() const {
  if (kind != Kind::table) fail_kind("a table");
  return children;
}

std::span<const Node> Node::items() const {
  return kind == Kind::list ? std::span<const Node>(children) : std::span(this, 1);
}

void Node::fail(const std::string& cause) const { throw MistakeAt(line, cause); }

void Node::fail_kind(std::string_view wanted) const {
  static constexpr std::array kNames = {
      "a table",   "a list",        "a string", "an integer", "a floating-point number",
      "a boolean", "a date or time"};
  fail(fmt::format("{} needs {}, not {}", in_quotes(key), wanted,
                   kNames.at(static_cast<std::size_t>(kind))));
}

void Node::require_key_among(std::span<const std::string> known) const {
  if (std::find(known.begin(), known.end(), key) == known.end()) {
    fail("unknown key " + in_quotes(key) + suggestion(key, known));
  }
}

Node parse_document(std::string_view text) {
  screen(text);
  try {
    return node_of(toml::parse(text), "", 1);
  } catch (const toml::parse_error& error) {
    throw MistakeAt(error.source().begin.line,
                    "not valid TOML: " + std::string(error.description()));
  }
}

}  // namespace sil::suite
