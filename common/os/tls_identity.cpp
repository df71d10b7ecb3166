#include "common/os/tls_identity.h"

#include <openssl/pem.h>

#include <memory>
#include <stdexcept>

namespace sil::os {
namespace {
namespace fs = std::filesystem;

// Null if the text holds none.
template <class T>
std::unique_ptr<T, void (*)(T*)> parsed(const std::string& text,
                                        T* (*read)(BIO*, T**, pem_password_cb*, void*),
                                        void (*free)(T*)) {
  const std::unique_ptr<BIO, int (*)(BIO*)> stream(
      BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  return {read(stream.get(), nullptr, no_passphrase, nullptr), free};
}

auto certificate_in(const std::string& text, const fs::path& file) {
  auto certificate = parsed(text, PEM_read_bio_X509, X509_free);
  if (certificate) return certificate;
  throw std::runtime_error(file.string() + " holds no certificate in PEM format; copy it again");
}

}  // namespace

TlsIdentity TlsIdentity::read(const fs::path& folder) {
  TlsIdentity identity{read_file(folder / kAuthorityFile), read_file(folder / kCertificateFile),
                       read_file(folder / kKeyFile)};
  // gRPC takes an empty authority to mean all of the system's.
  certificate_in(identity.authority, folder / kAuthorityFile);
  const auto certificate = certificate_in(identity.certificate, folder / kCertificateFile);
  const auto key = parsed(identity.key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  const std::string key_file = folder / kKeyFile;
  if (!key) {
    throw std::runtime_error(key_file +
                             " holds no private key in PEM format, or one with a passphrase; "
                             "copy it again, or remove the passphrase with `openssl pkey`");
  }
  if (X509_check_private_key(certificate.get(), key.get()) != 1) {
    throw std::runtime_error("the key " + key_file + " does not fit the certificate " +
                             (folder / kCertificateFile).string() +
                             "; copy both from one folder that `pil certs` made");
  }
  return identity;
}

}  // namespace sil::os
