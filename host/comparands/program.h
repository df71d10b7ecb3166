#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "common/cxx/outline.h"

namespace sil::comparands {

// The part of a text that one function can reach, and what its names may stand for.
//
// It goes by names alone: it knows no scopes, overloads or types. A wrong guess only costs a case
// with a number that does not matter, or misses one.
class Program {
 public:
  // `text` is preprocessed, or a script in the shape of C++. `function` may have template
  // arguments.
  Program(std::string text, std::string_view function, bool has_templates);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  [[nodiscard]] const cxx::Tokens& tokens() const { return tokens_; }
  // Of the functions that are reached.
  [[nodiscard]] const std::vector<cxx::Span>& bodies() const { return bodies_; }
  // The names of the function's parameters, for each of its definitions.
  [[nodiscard]] const std::vector<std::vector<std::string_view>>& signatures() const {
    return signatures_;
  }

  struct Meanings {
    // What is assigned to it, passed for it, or added to it.
    std::vector<cxx::Span> expressions;
    // It is changed in place, as by `+=`.
    bool is_updated = false;
  };
  // Null for a name that has none.
  [[nodiscard]] const Meanings* meanings_of(std::string_view name) const;

  // Whether this `<` or `>` belongs to a template.
  [[nodiscard]] bool is_template_bracket(std::size_t at) const { return partners_.contains(at); }
  // The index after the token, or after the brackets that it opens.
  [[nodiscard]] std::size_t after(std::size_t at) const;
  // The operands of the comparison at `at`.
  [[nodiscard]] cxx::Span operand_before(std::size_t at) const;
  [[nodiscard]] cxx::Span operand_after(std::size_t at) const;
  // The parts between the commas in the brackets that `open` opens.
  [[nodiscard]] std::vector<cxx::Span> items_in(std::size_t open) const;

 private:
  using Functions = std::multimap<std::string_view, const cxx::Declaration*>;

  void pair_template_brackets();
  void reach(std::string_view name, const Functions& functions);
  void read_assignments(cxx::Span span);
  void read_calls(cxx::Span span, const Functions& functions);
  void bind(std::size_t parameters, std::size_t arguments);
  [[nodiscard]] std::string_view name_of_parameter(cxx::Span parameter) const;

  std::string text_;
  cxx::Tokens tokens_;
  // Of templates' brackets, both ways.
  std::map<std::size_t, std::size_t> partners_;
  std::vector<cxx::Span> bodies_;
  std::vector<std::vector<std::string_view>> signatures_;
  std::map<std::string_view, Meanings> meanings_;
};

}  // namespace sil::comparands
