#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "host/comparands/program.h"

namespace sil::comparands {

// Works out the constant expressions of a program, through its named constants.
class Constants {
 public:
  // It holds every 64-bit integer.
  using Value = long double;

  // `variables` get their values from outside, whatever defaults they have. The program must
  // outlive it.
  Constants(const Program& program, std::set<std::string_view> variables)
      : program_(program), variables_(std::move(variables)) {}

  // None if it is not constant. Several for a short list, for an element of one, and for a
  // parameter that several calls give constants.
  std::vector<Value> values_of(cxx::Span expression);

 private:
  using Values = std::vector<Value>;

  Values sum(cxx::Span& rest, int least_precedence);
  Values term(cxx::Span& rest);
  Values named(cxx::Span& rest);
  Values listed(std::size_t open);
  Values values_of(std::string_view name);
  [[nodiscard]] bool may_be_type(const cxx::Token& word) const;

  const Program& program_;
  std::set<std::string_view> variables_;
  std::map<std::string_view, Values> known_;
  int depth_ = 0;
};

}  // namespace sil::comparands
