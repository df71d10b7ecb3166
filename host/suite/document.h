#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/data/array.h"
#include "host/suite/expression.h"

// A TOML file as a tree that keeps the order and the line of everything in it.
namespace sil::suite {

struct MistakeAt : std::runtime_error {
  MistakeAt(unsigned at, const std::string& cause) : std::runtime_error(cause), line(at) {}
  unsigned line;
};

// Calls `work`, and gives a Mistake that it throws the line.
template <class Work>
auto at_line(unsigned line, const Work& work) {
  try {
    return work();
  } catch (const Mistake& mistake) {
    throw MistakeAt(line, mistake.what());
  }
}

// The accessors throw MistakeAt for a node of another kind.
struct Node {
  enum class Kind { table, list, string, integer, real, boolean, date };

  Kind kind = Kind::table;
  // An item of a list has the key of the list.
  std::string key;
  unsigned line = 0;
  std::string text;
  // A boolean is 0 or 1.
  Number value;
  std::vector<Node> children;
  // In a call, a string may stand for this array in memory, as it would name one in a file.
  std::shared_ptr<const data::Array> array;

  [[nodiscard]] bool is_number() const { return kind == Kind::integer || kind == Kind::real; }
  [[nodiscard]] bool is_compound() const { return kind == Kind::table || kind == Kind::list; }
  [[nodiscard]] const Node* find(std::string_view name) const;

  [[nodiscard]] const std::string& string() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::span<const Node> table() const;
  // The items of a list; any other node is a list of itself.
  [[nodiscard]] std::span<const Node> items() const;

  [[noreturn]] void fail(const std::string& cause) const;
  // `wanted` is such as "a string".
  [[noreturn]] void fail_kind(std::string_view wanted) const;
  // Fails if the key is none of these.
  void require_key_among(std::span<const std::string> known) const;
};

// Throws MistakeAt.
Node parse_document(std::string_view text);

}  // namespace sil::suite
