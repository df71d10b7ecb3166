#include "proto/wire/arguments.h"

#include <stdexcept>

namespace sil::wire {
namespace {

static_assert(to_wire(Scalar::boolean) == v1::SCALAR_BOOL &&
              to_wire(Scalar::long_double) == v1::SCALAR_LONG_DOUBLE);

// Far beyond any memory, and small enough that sums of sizes can't overflow.
constexpr std::uint64_t kMostElements = std::uint64_t{1} << 44;

}  // namespace

Scalar from_wire(v1::Scalar scalar) {
  if (scalar < v1::SCALAR_BOOL || scalar > v1::SCALAR_LONG_DOUBLE) {
    throw std::invalid_argument("unknown scalar type " + std::to_string(scalar));
  }
  return static_cast<Scalar>(scalar);
}

ElementType type_of(const v1::Argument& argument) {
  if (argument.lanes() < 1 || argument.lanes() > 4 || argument.elements() > kMostElements) {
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

}  // namespace sil::wire
