#include "proto/wire/chunks.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "proto/wire/arguments.h"

namespace sil::wire {

bool send_chunks(std::span<const std::span<const std::byte>> arrays, std::string& piece,
                 const std::function<bool()>& send) {
  piece.clear();
  for (std::span<const std::byte> rest : arrays) {
    while (!rest.empty()) {
      const std::size_t bytes = std::min(rest.size(), kChunkBytes - piece.size());
      piece.append(reinterpret_cast<const char*>(rest.data()), bytes);
      rest = rest.subspan(bytes);
      if (piece.size() < kChunkBytes) continue;
      if (!send()) return false;
      piece.clear();
    }
  }
  return piece.empty() || send();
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
