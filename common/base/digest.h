#pragma once

#include <memory>
#include <string>
#include <string_view>

struct SHA256state_st;

namespace sil {

// SHA-256 of everything added, as 64 hexadecimal digits.
class Hasher {
 public:
  Hasher();
  Hasher& add(std::string_view bytes);
  // Adds the length too, so that ("ab", "c") and ("a", "bc") differ.
  Hasher& add_field(std::string_view bytes);
  [[nodiscard]] std::string finish();

 private:
  std::shared_ptr<SHA256state_st> state_;
};

std::string digest_of(std::string_view bytes);

bool is_digest(std::string_view text);

}  // namespace sil
