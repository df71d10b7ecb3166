#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace sil::emulator {

// Which bytes of an array nothing has written, with a bit for each. Offsets must lie in the array.
class UnsetBytes {
 public:
  // While it follows no array, all bytes count as written, and nothing else may be called.
  [[nodiscard]] bool is_following() const { return !words_.empty(); }
  [[nodiscard]] std::span<const std::byte> bits() const { return std::as_bytes(std::span(words_)); }
  void mark_all(std::size_t bytes) { words_.assign((bytes + kBits - 1) / kBits, ~Word{0}); }

  [[nodiscard]] std::optional<std::size_t> first_in(std::size_t offset, std::size_t bytes) const {
    for (const std::size_t end = offset + bytes; offset < end; offset += piece(offset, end)) {
      if (const Word unset = words_[offset / kBits] & mask(offset, piece(offset, end)))
        return offset / kBits * kBits + __builtin_ctzll(unset);
    }
    return std::nullopt;
  }

  void mark_written(std::size_t offset, std::size_t bytes) {
    for (const std::size_t end = offset + bytes; offset < end; offset += piece(offset, end))
      words_[offset / kBits] &= ~mask(offset, piece(offset, end));
  }

  // A bit for each of the 64 bytes at `offset`, which is a multiple of 64.
  void mark_written_by_bits(std::size_t offset, std::uint64_t bits) {
    words_[offset / kBits] &= ~bits;
  }

  // As first_in() and mark_written(), for a power of two up to 64 bytes at a multiple of that size.
  [[nodiscard]] bool any_aligned(std::size_t offset, std::size_t bytes) const {
    return (words_[offset / kBits] & mask(offset, bytes)) != 0;
  }
  void mark_written_aligned(std::size_t offset, std::size_t bytes) {
    words_[offset / kBits] &= ~mask(offset, bytes);
  }

  // The bytes at `offset` are now a copy of those at `from` in `source`.
  void copy(std::size_t offset, const UnsetBytes& source, std::size_t from, std::size_t bytes) {
    while (bytes > 0) {
      const std::size_t count = std::min(piece(offset, offset + bytes), piece(from, from + bytes));
      const Word unset = (source.words_[from / kBits] & mask(from, count)) >> from % kBits;
      Word& word = words_[offset / kBits];
      word = (word & ~mask(offset, count)) | unset << offset % kBits;
      offset += count;
      from += count;
      bytes -= count;
    }
  }

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t kBits = 64;

  // How many of the bytes up to `end` have their bits in the word of the first.
  static std::size_t piece(std::size_t offset, std::size_t end) {
    return std::min(end - offset, kBits - offset % kBits);
  }
  static Word mask(std::size_t offset, std::size_t bytes) {
    return ~Word{0} >> (kBits - bytes) << offset % kBits;
  }

  std::vector<Word> words_;
};

}  // namespace sil::emulator
