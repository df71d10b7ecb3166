#include "proto/wire/arguments.h"

#include <stdexcept>

#include "common/numbers/number_types.h"

namespace sil::wire {
namespace {

static_assert(to_wire(Scalar::boolean) == v1::SCALAR_BOOL &&
              to_wire(Scalar::long_double) == v1::SCALAR_LONG_DOUBLE);

// Far beyond any memory, and small enough that sums of sizes can't overflow.
constexpr std::uint64_t kMostElements = std::uint64_t{1} << 44;

std::size_t times_steps(std::size_t bytes, std::size_t steps) {
  if (bytes > 64 * kMostElements / steps) throw std::invalid_argument("an array is too large");
  return bytes * steps;
}

}  // namespace

Scalar from_wire(v1::Scalar scalar) {
  if (scalar < v1::SCALAR_BOOL || static_cast<std::size_t>(scalar) > number_types().size()) {
    throw std::invalid_argument("unknown scalar type " + std::to_string(scalar));
  }
  return static_cast<Scalar>(scalar);
}

ElementType type_of(const v1::Argument& argument) {
  const std::uint64_t lanes = argument.lanes();
  if (lanes < 1 || lanes > (argument.is_record() ? kLargestRecord : 4) ||
      argument.elements() > kMostElements / (lanes > 4 ? lanes : 1)) {
    throw std::invalid_argument("argument " + argument.name() +
                                " needs 1 to 4 lanes and at most 2^44 elements");
  }
  return {from_wire(argument.scalar()), argument.lanes()};
}

bool has_input(const v1::Argument& argument) {
  return argument.role() == v1::Argument::IN || argument.role() == v1::Argument::INOUT;
}

bool has_output(const v1::Argument& argument) {
  return argument.role() == v1::Argument::OUT || argument.role() == v1::Argument::INOUT ||
         argument.role() == v1::Argument::RESULT;
}

bool is_array(const v1::Argument& argument) {
  return argument.role() >= v1::Argument::IN && argument.role() <= v1::Argument::SCRATCH;
}

bool is_parameter(const v1::Argument& argument) {
  return argument.role() != v1::Argument::RESULT && argument.memory() != v1::Argument::SYMBOL &&
         !argument.has_holder();
}

std::size_t bytes_of(const v1::Argument& argument) {
  return type_of(argument).bytes() * argument.elements();
}

Scalar output_scalar_of(const v1::Argument& argument) {
  return from_wire(argument.output_scalar() == v1::SCALAR_UNSPECIFIED ? argument.scalar()
                                                                      : argument.output_scalar());
}

std::size_t output_bytes_of(const v1::Argument& argument) {
  return size_of(output_scalar_of(argument)) * type_of(argument).lanes * argument.elements();
}

bool travels_in_step(const v1::Argument& argument, std::size_t step) {
  return has_input(argument) && argument.input_blob().empty() && (step == 0 || argument.per_step());
}

std::size_t steps_of(const v1::Case& request) {
  if (request.steps() > kMostSteps) throw std::invalid_argument("more than 1,000,000 steps");
  return std::max<std::size_t>(request.steps(), 1);
}

std::size_t all_input_bytes_of(const v1::Argument& argument, const v1::Case& request) {
  return times_steps(bytes_of(argument), argument.per_step() ? steps_of(request) : 1);
}

std::size_t all_output_bytes_of(const v1::Argument& argument, const v1::Case& request) {
  return times_steps(output_bytes_of(argument), steps_of(request));
}

}  // namespace sil::wire
