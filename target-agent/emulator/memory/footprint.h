#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "target-agent/emulator/memory/region.h"

namespace sil::emulator {

// The bytes of one region that the parts of a split launch have touched, in memory that their
// processes share. Each part adds its own once, and learns whether they meet those of another.
class Footprint {
 public:
  static constexpr std::size_t kBytesOfWord = 64;
  // A bit for each byte.
  using PageBits = std::array<std::uint64_t, Region::kPageBytes / kBytesOfWord>;
  struct Word {
    std::atomic<std::uint64_t> written;
    std::atomic<std::uint64_t> read;
  };

  static std::size_t words_for(const Region& region) {
    return (region.bytes.size() + Region::kPageBytes - 1) / Region::kPageBytes * PageBits().size();
  }

  // They start as zeros.
  explicit Footprint(std::span<Word> words) : words_(words) {}

  void add(std::size_t page, const PageBits& written, const PageBits& read) {
    for (std::size_t i = 0; i < written.size(); ++i) {
      // Each part marks before it looks, so of two that meet, one sees the other.
      Word& word = words_[page * written.size() + i];
      const std::uint64_t only_read = read[i] & ~written[i];
      if (written[i] != 0 && ((word.written.fetch_or(written[i]) | word.read) & written[i]) != 0)
        spoil();
      if (only_read == 0) continue;
      word.read |= only_read;
      if ((word.written & only_read) != 0) spoil();
    }
  }

  // The part may have met another.
  void spoil() { is_spoiled_ = true; }
  [[nodiscard]] bool is_spoiled() const { return is_spoiled_; }

  void mark_written(UnsetBytes& unset) const {
    for (std::size_t i = 0; unset.is_following() && i < words_.size(); ++i) {
      if (const std::uint64_t bits = words_[i].written)
        unset.mark_written_by_bits(i * kBytesOfWord, bits);
    }
  }

 private:
  std::span<Word> words_;
  bool is_spoiled_ = false;
};

}  // namespace sil::emulator
