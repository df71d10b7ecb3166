#include "host/data/python_literal.h"

#include <boost/locale/utf.hpp>
#include <charconv>

namespace sil::data {
namespace {
using Json = nlohmann::json;

constexpr int kDeepestNesting = 32;

struct Malformed : std::exception {};

class Parser {
 public:
  Parser(std::string_view text, Encoding encoding) : rest_(text), encoding_(encoding) {}

  Json whole() {
    Json parsed = value(0);
    skip_spaces();
    if (!rest_.empty()) throw Malformed();
    return parsed;
  }

 private:
  Json value(int depth) {
    if (depth > kDeepestNesting) throw Malformed();
    if (take("{")) return dict(depth);
    if (take("[")) return list("]", depth);
    if (take("(")) return list(")", depth);
    if (take("True")) return true;
    if (take("False")) return false;
    if (take("None")) return nullptr;
    // Python 2 writes u before some strings, and L after some numbers.
    if (take("'") || take("u'")) return string('\'');
    if (take("\"") || take("u\"")) return string('"');
    const std::uint64_t natural = digits(rest_.find_first_not_of("0123456789"), 10);
    take("L");
    return natural;
  }

  Json dict(int depth) {
    Json entries = Json::object();
    items_until("}", [&] {
      const Json key = value(depth + 1);
      if (!key.is_string() || !take(":")) throw Malformed();
      entries[key.get<std::string>()] = value(depth + 1);
    });
    return entries;
  }

  Json list(std::string_view end, int depth) {
    Json items = Json::array();
    items_until(end, [&] { items.push_back(value(depth + 1)); });
    return items;
  }

  template <class ParseItem>
  void items_until(std::string_view end, const ParseItem& parse_item) {
    while (!take(end)) {
      parse_item();
      if (take(end)) return;
      if (!take(",")) throw Malformed();
    }
  }

  std::string string(char quote) {
    using Utf8 = boost::locale::utf::utf_traits<char>;
    std::string text;
    for (char c = next(); c != quote; c = next()) {
      if (c == '\\') {
        Utf8::encode(escaped(), std::back_inserter(text));
      } else if (encoding_ == Encoding::latin1) {
        Utf8::encode(static_cast<unsigned char>(c), std::back_inserter(text));
      } else {
        text += c;
      }
    }
    return text;
  }

  // Returns the code point that the text after a backslash stands for.
  std::uint32_t escaped() {
    switch (const char c = next()) {
      case 'n': return '\n';
      case 'r': return '\r';
      case 't': return '\t';
      case 'x': return digits(2, 16);
      case 'u': return digits(4, 16);
      case 'U': return digits(8, 16);
      case '\\':
      case '\'':
      case '"': return static_cast<unsigned char>(c);
      default: throw Malformed();
    }
  }

  std::uint64_t digits(std::size_t count, int base) {
    const std::string_view text = rest_.substr(0, count);
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
    if (error != std::errc() || end != text.data() + text.size()) throw Malformed();
    rest_.remove_prefix(text.size());
    return number;
  }

  char next() {
    if (rest_.empty()) throw Malformed();
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  bool take(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  std::string_view rest_;
  Encoding encoding_;
};

}  // namespace

std::optional<Json> parse_python_literal(std::string_view text, Encoding encoding) try {
  return std::make_optional(Parser(text, encoding).whole());
} catch (const Malformed&) {
  return std::nullopt;
}

}  // namespace sil::data
