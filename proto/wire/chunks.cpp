#include "proto/wire/chunks.h"

#include <malloc.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <stdexcept>
#include <utility>

#include "proto/wire/arguments.h"

namespace sil::wire {

void keep_memory_of_chunks() {
  constexpr int kChunk = kChunkBytes;
  ::mallopt(M_MMAP_THRESHOLD, 8 * kChunk);
  ::mallopt(M_TOP_PAD, 8 * kChunk);
  ::mallopt(M_TRIM_THRESHOLD, 32 * kChunk);
}

bool send_chunks(std::span<const std::span<const std::byte>> arrays, std::string& piece,
                 const std::function<bool()>& send) {
  std::span<const std::byte> rest;
  std::string next;
  const auto gather = [&] {
    for (next.clear(); next.size() < kChunkBytes && !(rest.empty() && arrays.empty());) {
      if (rest.empty()) rest = std::exchange(arrays, arrays.subspan(1)).front();
      const std::size_t bytes = std::min(rest.size(), kChunkBytes - next.size());
      next.append(reinterpret_cast<const char*>(rest.data()), bytes);
      rest = rest.subspan(bytes);
    }
  };
  for (gather(); !next.empty();) {
    piece.swap(next);
    // The next piece is copied while this one travels, if that repays a thread.
    std::future<void> gathering =
        std::async(rest.size() >= kChunkBytes ? std::launch::async : std::launch::deferred, gather);
    if (!send()) return false;
    gathering.get();
  }
  return true;
}

void receive_chunks(std::span<const std::span<std::byte>> arrays,
                    const std::function<std::string_view()>& next) {
  std::string_view piece;
  for (std::span<std::byte> rest : arrays) {
    while (!rest.empty()) {
      while (piece.empty()) piece = next();
      const std::size_t bytes = std::min(rest.size(), piece.size());
      std::memcpy(rest.data(), piece.data(), bytes);
      rest = rest.subspan(bytes);
      piece.remove_prefix(bytes);
    }
  }
  if (!piece.empty()) throw std::invalid_argument("more data came than the arrays hold");
}

}  // namespace sil::wire
