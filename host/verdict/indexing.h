#pragma once

#include <string>
#include <vector>

#include "host/verdict/arrangement.h"

namespace sil::verdict {

// How the flat numbers of one argument are named for people.
class Indexing {
 public:
  // With `places`, the flat numbers are those that were gathered from them.
  Indexing(const suite::Test& test, const plan::Case& planned, std::size_t argument,
           Places places = nullptr);

  [[nodiscard]] const std::string& name() const { return name_; }
  // Of one step, with one more dimension for the lanes of a vector type.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] bool is_cut() const { return places_ != nullptr; }

  // Nothing in a test without steps.
  [[nodiscard]] std::optional<std::uint32_t> step_of(std::size_t flat) const;
  // The flat numbers of the same step, from the first up to the second.
  [[nodiscard]] std::pair<std::size_t, std::size_t> step_around(std::size_t flat) const;
  // Within the whole array of its step.
  [[nodiscard]] std::size_t place_of(std::size_t flat) const {
    return whole_place_of(flat) % count_of(shape_);
  }

  // It starts with the step, if there are steps.
  [[nodiscard]] std::vector<std::uint64_t> index_of(std::size_t flat) const;
  // "c[3][17]", "y[2] at step 5".
  [[nodiscard]] std::string text_of(std::size_t flat) const;

 private:
  [[nodiscard]] std::size_t whole_place_of(std::size_t flat) const {
    return places_ ? (*places_)[flat] : flat;
  }
  [[nodiscard]] std::size_t step_number_of(std::size_t flat) const {
    return whole_place_of(flat) / std::max<std::size_t>(count_of(shape_), 1);
  }

  std::string name_;
  Shape shape_;
  // A field's name stands after these many indices: "points[3].x".
  std::size_t stem_length_;
  std::size_t stem_rank_;
  plan::Steps steps_;
  Places places_;
};

// With the digits that tell neighbours of its type apart.
std::string text_of(const Number& number, Scalar scalar);

}  // namespace sil::verdict
