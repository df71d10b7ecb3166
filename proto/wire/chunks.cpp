#include "proto/wire/chunks.h"

#include <malloc.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <numeric>
#include <stdexcept>

#include "proto/wire/arguments.h"

namespace sil::wire {
namespace {

// Goes through arrays as if they lay end to end.
template <class Byte>
class Cursor {
 public:
  explicit Cursor(std::span<const std::span<Byte>> arrays) : later_(arrays) {}

  [[nodiscard]] std::size_t bytes_left() const {
    return std::accumulate(
        later_.begin(), later_.end(), rest_.size(),
        [](std::size_t sum, std::span<Byte> array) { return sum + array.size(); });
  }

  // Gives `use` the next `bytes`, which must be there, in as few parts as they allow.
  template <class Use>
  void advance(std::size_t bytes, const Use& use) {
    while (bytes > 0) {
      for (; rest_.empty(); later_ = later_.subspan(1)) rest_ = later_.front();
      const std::size_t length = std::min(bytes, rest_.size());
      use(rest_.first(length));
      rest_ = rest_.subspan(length);
      bytes -= length;
    }
  }

 private:
  std::span<Byte> rest_;
  std::span<const std::span<Byte>> later_;
};

// A piece is copied while its neighbour travels, if there is enough left to repay a thread.
std::launch policy_for(std::size_t bytes_left) {
  return bytes_left >= kChunkBytes ? std::launch::async : std::launch::deferred;
}

}  // namespace

void keep_memory_of_chunks() {
  constexpr int kChunk = kChunkBytes;
  ::mallopt(M_MMAP_THRESHOLD, 8 * kChunk);
  ::mallopt(M_TOP_PAD, 8 * kChunk);
  ::mallopt(M_TRIM_THRESHOLD, 32 * kChunk);
}

bool send_chunks(std::span<const std::span<const std::byte>> arrays, std::string& piece,
                 const std::function<bool()>& send) {
  Cursor cursor(arrays);
  std::size_t left = cursor.bytes_left();
  std::string next;
  const auto gather = [&] {
    next.clear();
    cursor.advance(std::min(left, kChunkBytes), [&](std::span<const std::byte> part) {
      next.append(reinterpret_cast<const char*>(part.data()), part.size());
    });
    left -= next.size();
  };
  for (gather(); !next.empty();) {
    piece.swap(next);
    std::future<void> gathering = std::async(policy_for(left), gather);
    if (!send()) return false;
    gathering.get();
  }
  return true;
}

void receive_chunks(std::span<const std::span<std::byte>> arrays,
                    const std::function<std::string()>& next) {
  Cursor cursor(arrays);
  std::future<void> scattering;
  for (std::size_t left = cursor.bytes_left(); left > 0;) {
    std::string piece = next();
    if (piece.size() > left) throw std::invalid_argument("more data came than the arrays hold");
    left -= piece.size();
    if (scattering.valid()) scattering.get();
    scattering =
        std::async(policy_for(std::min(left, piece.size())), [&cursor, piece = std::move(piece)] {
          const char* from = piece.data();
          cursor.advance(piece.size(), [&](std::span<std::byte> part) {
            std::memcpy(part.data(), from, part.size());
            from += part.size();
          });
        });
  }
  if (scattering.valid()) scattering.get();
}

}  // namespace sil::wire
