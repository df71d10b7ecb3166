#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "host/verdict/model.h"

// The changed inputs with which a function is probed.
namespace sil::verdict {

// The arguments that are floating-point inputs and not all zero.
struct FloatingInputs {
  // At random from a range, so that no value means anything, or only a few that were planted.
  std::vector<std::size_t> drawn;
  // These may lie exactly on a threshold or be tied, and on purpose. An array may be in both.
  std::vector<std::size_t> chosen;
  std::vector<std::size_t> scalars;
};

FloatingInputs floating_inputs(const Question& question);

// Each number times 1 + step w, as `scalar`. w is uniform in (-1, 1) and drawn from `key`, or is 1
// throughout if `key` is 0.
Tensor perturbed(const Tensor& input, double step, std::uint64_t key, Scalar scalar);

// The chosen values among its random ones.
std::vector<Number> planted_in(const vectors::Source& source);

// As perturbed(), for an input that is drawn, as doubles. Planted numbers stay, and equal ones move
// alike.
Tensor with_drawn_perturbed(const Question& question, std::size_t input, double step,
                            std::uint64_t key);

// A copy with one number changed: far, or, for integers, which may be indices, to another of them.
Tensor with_one_changed(const Tensor& input, std::uint64_t key);

// Inputs of the same kind, in which no number is what it was.
Tensors others_like(const Question& question, std::uint64_t draw);

}  // namespace sil::verdict
