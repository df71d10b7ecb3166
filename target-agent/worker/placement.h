#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "common/numbers/element_type.h"
#include "proto/sil/run.pb.h"

// Where an array lies in its guarded pages, and the words for what happens around it.
namespace sil::worker {

// Canaries reach this far from each end of an array, or to the unmapped page if that is nearer.
constexpr std::size_t kCanaryBytes = 4096;

// cudaMalloc promises 256 bytes, but gives 512, and textures rely on that.
constexpr std::size_t kMallocAlignment = 512;

// From the start of `room` mapped bytes.
std::size_t offset_in(std::size_t room, std::size_t bytes, ElementType type, const v1::Run& run);

// The byte for memory that is no output: shared memory, scratch arrays, new allocations. It is like
// the run's poison as a number, but in some runs differs from it, so that an output which was
// copied from such memory is not taken for one that was never written.
std::uint8_t leftover_poison(const v1::Run& run);

// The byte that fills an operand which has no input.
std::uint8_t poison_for(v1::Argument::Role role, const v1::Run& run);

// It differs between runs, and from the poison, so that no stray write can match it every time.
std::byte canary_for(const v1::Run& run);

// `verb` is "wrote" or "accessed"; `offset` counts bytes from the array's start.
v1::Fault out_of_bounds(const std::string& name, ElementType type, std::size_t bytes,
                        std::ptrdiff_t offset, const std::string& verb);

v1::Fault input_modified(const std::string& name, ElementType type, std::size_t offset);

// An output was still being written when the stream that the entry was given had finished.
v1::Fault written_after_stream(const std::string& name);

}  // namespace sil::worker
