#include "common/base/digest.h"

// The EVP interface would load providers and the system's configuration at every start.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <iterator>

namespace sil {

Hasher::Hasher() : state_(std::make_shared<SHA256_CTX>()) { SHA256_Init(state_.get()); }

Hasher& Hasher::add(std::string_view bytes) {
  SHA256_Update(state_.get(), bytes.data(), bytes.size());
  return *this;
}

Hasher& Hasher::add_field(std::string_view bytes) {
  return add(std::to_string(bytes.size())).add(":").add(bytes);
}

std::string Hasher::finish() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> raw{};
  SHA256_Final(raw.data(), state_.get());
  std::string text;
  boost::algorithm::hex_lower(raw, std::back_inserter(text));
  return text;
}

std::string digest_of(std::string_view bytes) { return Hasher().add(bytes).finish(); }

bool is_digest(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace sil
