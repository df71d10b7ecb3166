#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "common/cxx/outline.h"

namespace sil::code {

// A function or a variable, as far as a linker could tell it from others without knowing types.
struct LinkedName {
  std::string name;
  // The innermost class or namespace, or empty.
  std::string scope;
  // Nothing for a variable.
  std::optional<std::size_t> parameters;

  auto operator<=>(const LinkedName&) const = default;
};

// Those that other files can use. `text` need not be preprocessed.
std::set<LinkedName> defined_in(std::string_view text);

// Follows words through some preprocessed sources, to tell what they need of others. It goes by
// names alone, so it may ask for more than a linker would.
class LinkNeeds {
 public:
  // With `is_root`, all of its own functions count as reached, as in a whole program.
  void add_source(std::string text, const std::string& file, bool is_root);
  void reach(std::string_view code);

  // What is reached and declared, but defined in none of the sources.
  [[nodiscard]] std::set<LinkedName> missing() const;
  [[nodiscard]] const cxx::Names& reached() const { return reached_; }

 private:
  struct Piece {
    const cxx::Tokens* tokens;
    cxx::Span span;
  };

  void follow(Piece first);

  std::deque<std::string> texts_;
  std::deque<cxx::Tokens> tokens_;
  std::multimap<std::string, Piece, std::less<>> unreached_;
  cxx::Names classes_;
  std::set<LinkedName> declared_;
  std::set<LinkedName> defined_;
  cxx::Names reached_;
};

}  // namespace sil::code
