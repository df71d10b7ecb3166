#pragma once

#include <cstddef>

#include "proto/data/element_type.h"
#include "proto/sil/run.pb.h"

// What the protocol's messages mean in bytes. A type or size that can't be is
// std::invalid_argument.
namespace sil::wire {

constexpr unsigned kProtocol = 1;
constexpr unsigned kOldestProtocol = 1;

// Larger pieces halve gRPC's throughput.
constexpr std::size_t kChunkBytes = std::size_t{1} << 20;

Scalar from_wire(v1::Scalar scalar);
constexpr v1::Scalar to_wire(Scalar scalar) { return static_cast<v1::Scalar>(scalar); }

ElementType type_of(const v1::Argument& argument);

// IN and INOUT arrays.
bool has_input(const v1::Argument& argument);
// OUT and INOUT arrays, and a RESULT.
bool has_output(const v1::Argument& argument);

std::size_t bytes_of(const v1::Argument& argument);
Scalar output_scalar_of(const v1::Argument& argument);
std::size_t output_bytes_of(const v1::Argument& argument);

}  // namespace sil::wire
