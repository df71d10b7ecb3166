#include "host/examine/inputs.h"

#include <fmt/core.h>

#include "host/plan/sources.h"
#include "host/target/errors.h"
#include "host/vectors/draw.h"
#include "host/vectors/random.h"
#include "host/verdict/extent.h"

namespace sil::examine {
namespace {

// Whether every number is drawn alike, so that all steps can be drawn at once.
bool is_even(const vectors::Distribution& distribution) {
  const auto* normal = std::get_if<vectors::Normal>(&distribution);
  return normal != nullptr ? normal->ends_factor == 1
                           : std::holds_alternative<vectors::Uniform>(distribution) ||
                                 std::holds_alternative<vectors::Magnitudes>(distribution) ||
                                 std::holds_alternative<vectors::Constant>(distribution);
}

Tensor drawn(const vectors::Source& source, const suite::Argument& argument, ElementType type,
             const Shape& shape, std::size_t steps, bool is_column_major, os::SharedArena& arena) {
  Tensor tensor(arena, type.scalar, count_of(shape) * type.lanes * steps);
  const std::size_t draws = source.covers_steps || is_even(source.distribution) ? 1 : steps;
  for (std::size_t step = 0; step < draws; ++step) {
    vectors::Source of_step = source;
    if (step > 0) of_step.key = vectors::mix(source.key, step);
    vectors::draw(of_step, type, tensor.part(step, draws).bytes());
  }
  tensor.set_recurs(std::holds_alternative<vectors::Stored>(source.distribution));
  if (!is_column_major || !source.is_in_memory_order || shape.size() < 2 ||
      !argument.offsets.empty())
    return tensor;
  Tensor by_index(arena, type.scalar, tensor.count());
  for (std::size_t step = 0; step < steps; ++step) {
    copy_to_row_major(tensor.part(step, steps).at(0), by_index.part(step, steps).at(0), shape,
                      type.bytes());
  }
  return by_index;
}

Tensor drawn_input(const vectors::Source& source, const suite::Test& test,
                   const plan::Case& planned, std::size_t argument, os::SharedArena& arena) {
  const suite::Argument& declared = test.arguments[argument];
  return drawn(source, declared, declared.type, planned.arguments[argument].shape,
               declared.role == suite::Role::in ? planned.steps.count() : 1, test.is_column_major,
               arena);
}

// A bad extent is found when the values are arranged.
void check_covers_extent(const suite::Test& test, const plan::Case& planned, const Tensors& want,
                         std::size_t output) try {
  const suite::Declared& declared = test.declared[test.arguments[output].declared];
  const Shape extent = verdict::extents_of(test, planned, declared, want)[0];
  if (const auto gap =
          verdict::gap_in(planned.arguments[output].expected_shape, extent, declared.name)) {
    throw target::TestStopped(
        {.kind = FindingKind::reference_error,
         .message = fmt::format("{}:{}: `expected` {}", test.suite, test.line_of("expected"), *gap),
         .case_id = planned.id});
  }
} catch (const verdict::BadExtent&) {
  return;
}

}  // namespace

Tensors draw_inputs(const suite::Test& test, const plan::Case& planned, os::SharedArena& arena) {
  Tensors inputs(test.arguments.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const suite::Argument& declared = test.arguments[i];
    const plan::Argument& argument = planned.arguments[i];
    if (argument.source) {
      inputs[i] = drawn_input(planned.source_of(i), test, planned, i, arena);
    } else if (!argument.value.empty()) {
      inputs[i] = Tensor(arena, declared.type.scalar, argument.elements * declared.type.lanes);
      std::copy(argument.value.begin(), argument.value.end(), inputs[i].bytes().begin());
    }
  }
  return inputs;
}

Tensor draw_plain(const suite::Test& test, const plan::Case& planned, std::size_t argument,
                  os::SharedArena& arena) {
  vectors::Source source =
      plan::default_source(0, test.arguments[argument].type, planned.arguments[argument].elements);
  source.key = planned.source_of(argument).key;
  return drawn_input(source, test, planned, argument, arena);
}

Tensors expected_values(const suite::Test& test, const plan::Case& planned,
                        os::SharedArena& arena) {
  Tensors want(test.arguments.size());
  std::vector<std::size_t> partial;
  for (std::size_t i = 0; i < want.size(); ++i) {
    const plan::Argument& argument = planned.arguments[i];
    if (!argument.expected) continue;
    ElementType type = test.arguments[i].type;
    if (is_floating(type.scalar)) type.scalar = Scalar::f64;
    want[i] = drawn(*argument.expected, test.arguments[i], type, argument.expected_shape,
                    planned.steps.count(), test.is_column_major, arena);
    if (argument.expected_shape == argument.shape) continue;
    const Tensor box =
        std::exchange(want[i], Tensor(arena, type.scalar, argument.elements * type.lanes));
    verdict::place_box(box, argument.expected_shape, want[i], argument.shape);
    partial.push_back(i);
  }
  for (const std::size_t output : partial) check_covers_extent(test, planned, want, output);
  return want;
}

}  // namespace sil::examine
