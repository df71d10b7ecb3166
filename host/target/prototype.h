#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sil::target {

// The head of a function's definition, on one line and without comments.
struct Prototype {
  std::string text;
  std::vector<std::string> parameters;
};

// Nothing unless `source` plainly defines it. The compiler checks whatever is made of it.
std::optional<Prototype> prototype_in(std::string_view source, std::string_view function);

// 2 if the text seems to define a function of this name, 1 if it only mentions it, else 0.
int mention_of(std::string_view text, std::string_view function);

// Likewise for a __constant__ or __device__ variable.
int mention_of_variable(std::string_view text, std::string_view variable);

}  // namespace sil::target
