#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// Random streams, a block at a time. A block depends only on its key and its number, and uses only
// arithmetic that IEEE 754 defines exactly, so it is the same on every machine.
namespace sil::vectors {

constexpr std::size_t kBlockSize = 512;
template <class T>
using Block = std::array<T, kBlockSize>;

struct BlockId {
  std::uint64_t key;
  std::uint64_t number;
};

// How many random bits go into each number. Half as many take half the time.
enum class Bits { k32, k64 };

// From 0 to `largest`, both included.
void random_integers(BlockId id, std::uint64_t largest, Block<std::uint64_t>& out);
// Between 0 and 1, neither included.
void random_units(BlockId id, Bits bits, Block<double>& out);
// Of mean 0 and deviation 1.
void random_normals(BlockId id, Bits bits, Block<double>& out);
// A random sign times 2^uniform(lo, hi), for exponents within those of double.
void random_magnitudes(BlockId id, Bits bits, double lo, double hi, Block<double>& out);

// Combines two numbers into a key, in which every bit depends on every bit of both.
std::uint64_t mix(std::uint64_t first, std::uint64_t second);

}  // namespace sil::vectors
