#include "host/verdict/unwritten.h"

#include <cstring>

namespace sil::verdict {

Unwritten find_unwritten(const PoisonedOutput& first, const PoisonedOutput& second,
                         std::size_t most_indices) {
  Unwritten found;
  if (same_bits(first.tensor, second.tensor)) return found;
  visit_scalar(first.tensor.scalar(), [&]<class T>(std::type_identity<T>) {
    const std::vector<std::uint8_t> first_poison(sizeof(T), first.poison);
    const std::vector<std::uint8_t> second_poison(sizeof(T), second.poison);
    const std::byte* a = first.tensor.bytes().data();
    const std::byte* b = second.tensor.bytes().data();
    for (std::size_t i = 0; i < first.tensor.count(); ++i) {
      if (std::memcmp(a + i * sizeof(T), first_poison.data(), sizeof(T)) != 0 ||
          std::memcmp(b + i * sizeof(T), second_poison.data(), sizeof(T)) != 0) {
        continue;
      }
      if (found.count++ < most_indices) found.indices.push_back(i);
    }
  });
  return found;
}

}  // namespace sil::verdict
