#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/plan/case.h"
#include "host/suite/test.h"

namespace sil::verdict {

// How the flat numbers of one argument are named for people.
class Indexing {
 public:
  Indexing(const suite::Test& test, const plan::Case& planned, std::size_t argument);

  [[nodiscard]] const std::string& name() const { return name_; }

  // With one more dimension for the lanes of a vector type.
  [[nodiscard]] const std::vector<std::uint64_t>& shape() const { return shape_; }

  [[nodiscard]] std::vector<std::uint64_t> index_of(std::size_t flat) const;

  // "c[3][17]".
  [[nodiscard]] std::string text_of(std::size_t flat) const;

 private:
  std::string name_;
  std::vector<std::uint64_t> shape_;
};

// With the digits that tell neighbours of its type apart.
std::string text_of(const Number& number, Scalar scalar);

}  // namespace sil::verdict
