#include "host/verdict/perturb.h"

#include <bit>
#include <cstring>

#include "common/numbers/number_types.h"
#include "host/vectors/draw.h"
#include "host/verdict/elementwise.h"
#include "host/verdict/scale.h"

namespace sil::verdict {
namespace {

// A shorter array is likely a record of unlike numbers, each of which has its place.
constexpr std::size_t kShortestShuffled = 64;

bool is_drawn_at_random(const vectors::Source& source) {
  return std::holds_alternative<vectors::Uniform>(source.distribution) ||
         std::holds_alternative<vectors::Normal>(source.distribution) ||
         std::holds_alternative<vectors::Magnitudes>(source.distribution);
}

bool has_background(const vectors::Source& source) {
  const auto* planted = std::get_if<vectors::Planted>(&source.distribution);
  return (planted != nullptr && planted->spacing > 1) ||
         std::holds_alternative<vectors::Silenced>(source.distribution) ||
         std::holds_alternative<vectors::Masked>(source.distribution);
}

double share_for(std::uint64_t key) {
  return static_cast<std::int32_t>(scramble(key) >> 32) * 0x1p-31;
}

Tensor resampled(const Tensor& input, std::uint64_t key) {
  Tensor result(input.arena(), input.scalar(), input.count());
  const std::size_t size = size_of(input.scalar());
  for_each_block(input.count(), [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i)
      std::memcpy(result.at(i), input.at(scramble(key + i) % input.count()), size);
  });
  return result;
}

}  // namespace

FloatingInputs floating_inputs(const Question& question) {
  FloatingInputs found;
  for (std::size_t i = 0; i < question.inputs.size(); ++i) {
    const Tensor& input = question.inputs[i];
    if (!input || !is_floating(input.scalar()) || scale_of(input).largest == 0) continue;
    const auto& source = question.planned.arguments[i].source;
    if (!source) {
      found.scalars.push_back(i);
      continue;
    }
    if (is_drawn_at_random(*source) || has_background(*source)) found.drawn.push_back(i);
    if (!is_drawn_at_random(*source) || !source->placed.empty()) found.chosen.push_back(i);
  }
  return found;
}

Tensor perturbed(const Tensor& input, double step, std::uint64_t key, Scalar scalar) {
  Tensor result(input.arena(), scalar, input.count());
  for_each_block(input.count(), [&](std::size_t first, std::size_t count) {
    std::array<double, kBlockNumbers> buffer;
    const double* values = input.read(first, std::span(buffer).first(count));
    for (std::size_t i = 0; i < count; ++i) {
      buffer[i] = values[i] * (1 + step * (key == 0 ? 1 : share_for(key + first + i)));
    }
    convert(Scalar::f64, buffer.data(), scalar, result.at(first), count);
  });
  return result;
}

std::vector<Number> planted_in(const vectors::Source& source) {
  const auto* planted = std::get_if<vectors::Planted>(&source.distribution);
  std::vector<Number> numbers = planted != nullptr ? planted->values : std::vector<Number>();
  for (const vectors::Placed& placed : source.placed) numbers.push_back(placed.value);
  return numbers;
}

Tensor with_drawn_perturbed(const Question& question, std::size_t input, double step,
                            std::uint64_t key) {
  const Tensor& numbers = question.inputs[input];
  const vectors::Source& source = *question.planned.arguments[input].source;
  std::vector<double> kept;
  const Tensor one(numbers.arena(), numbers.scalar(), 1);
  for (const Number& number : planted_in(source)) {
    const double value = std::visit([](auto each) { return static_cast<double>(each); }, number);
    convert(Scalar::f64, &value, one.scalar(), one.at(0), 1);
    kept.push_back(one.value(0));
  }
  return computed(
      [&](double number) {
        if (std::ranges::count(kept, number) > 0) return number;
        return number *
               (1 + step * (key == 0 ? 1 : share_for(key + std::bit_cast<std::uint64_t>(number))));
      },
      numbers);
}

Tensor with_one_changed(const Tensor& input, std::uint64_t key) {
  Tensor changed = input.copy_as(input.scalar());
  const std::size_t index = scramble(key) % input.count();
  if (is_floating(input.scalar())) {
    const double far = std::min(2 * scale_of(input).largest + 1, format_of(input.scalar()).largest);
    convert(Scalar::f64, &far, input.scalar(), changed.at(index), 1);
    return changed;
  }
  std::size_t donor = index;
  for (std::size_t tries = 1; tries <= 64 && input.number(donor) == input.number(index); ++tries) {
    donor = scramble(key + tries) % input.count();
  }
  std::memcpy(changed.at(index), input.at(donor), size_of(input.scalar()));
  return changed;
}

Tensors others_like(const Question& question, std::uint64_t draw) {
  Tensors inputs = question.inputs;
  const bool is_made_by_user =
      question.test.has(suite::Purpose::prepare) || question.test.has(suite::Purpose::plant);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto& source = question.planned.arguments[i].source;
    const Tensor input = inputs[i];
    // Wider integers may be indices or lengths.
    if (!source || input.count() == 0 ||
        (!is_floating(input.scalar()) && size_of(input.scalar()) > 2))
      continue;
    const std::uint64_t key = scramble(question.planned.key ^ scramble(draw << 32 | i));
    if (is_drawn_at_random(*source) && !is_made_by_user) {
      inputs[i] = Tensor(input.arena(), input.scalar(), input.count());
      vectors::draw({source->distribution, key}, question.test.arguments[i].type,
                    inputs[i].bytes());
    } else if (input.count() >= kShortestShuffled) {
      inputs[i] = resampled(input, key);
    } else if (is_floating(input.scalar())) {
      inputs[i] = perturbed(perturbed(input, 0.5, key, Scalar::f64), draw % 2 == 0 ? -2 : 0, 0,
                            input.scalar());
    }
  }
  return inputs;
}

}  // namespace sil::verdict
