#pragma once

#include <cstddef>

#include "common/numbers/element_type.h"
#include "proto/sil/run.pb.h"

// What the protocol's messages mean in bytes. A type or size that can't be is
// std::invalid_argument.
namespace sil::wire {

constexpr unsigned kProtocol = 3;
// That an agent serves, and that a host can do with.
constexpr unsigned kOldestProtocol = 1;
constexpr unsigned kOldestAgentProtocol = 3;

constexpr std::uint32_t kMostSteps = 1'000'000;
constexpr std::uint32_t kLargestRecord = 1 << 24;

// Larger pieces halve gRPC's throughput.
constexpr std::size_t kChunkBytes = std::size_t{1} << 20;

Scalar from_wire(v1::Scalar scalar);
constexpr v1::Scalar to_wire(Scalar scalar) { return static_cast<v1::Scalar>(scalar); }

ElementType type_of(const v1::Argument& argument);

// IN and INOUT arrays.
bool has_input(const v1::Argument& argument);
// OUT and INOUT arrays, and a RESULT.
bool has_output(const v1::Argument& argument);

// Only then does a run have outputs.
inline bool is_checked(const v1::Run& run) { return run.purpose() == v1::Run::CHECK; }
inline bool needs_meter(const v1::Run& run) { return run.purpose() > v1::Run::TIME; }

bool is_array(const v1::Argument& argument);
// Whether the function takes it, as opposed to a RESULT, a symbol or what a struct points to.
bool is_parameter(const v1::Argument& argument);

// In one step.
std::size_t bytes_of(const v1::Argument& argument);
Scalar output_scalar_of(const v1::Argument& argument);
std::size_t output_bytes_of(const v1::Argument& argument);

// Whether a paced run is sent its input before this step.
bool travels_in_step(const v1::Argument& argument, std::size_t step);

// At least 1.
std::size_t steps_of(const v1::Case& request);
// In all steps.
std::size_t all_input_bytes_of(const v1::Argument& argument, const v1::Case& request);
std::size_t all_output_bytes_of(const v1::Argument& argument, const v1::Case& request);

}  // namespace sil::wire
