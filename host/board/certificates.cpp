#include "host/board/certificates.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include "common/os/tls_identity.h"
#include "host/support/input_error.h"

namespace sil::board {
namespace {
namespace fs = std::filesystem;
using os::TlsIdentity;

constexpr int kDaysValid = 3650;
constexpr std::size_t kLongestCommonName = 64;

struct Free {
  void operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
  void operator()(X509* certificate) const { X509_free(certificate); }
  void operator()(X509_EXTENSION* extension) const { X509_EXTENSION_free(extension); }
  void operator()(BIO* stream) const { BIO_free(stream); }
};
template <class T>
using Owned = std::unique_ptr<T, Free>;
using Extensions = std::vector<std::pair<int, std::string>>;

struct Signed {
  Owned<EVP_PKEY> key;
  Owned<X509> certificate;
};

void require(bool succeeded) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  throw InputError(fmt::format("cannot make a certificate: {}", reason != nullptr ? reason : "?"));
}

// Without an issuer, it signs itself.
Signed make_certificate(const std::string& name, const Extensions& extensions,
                        const Signed* issuer) {
  Signed made{Owned<EVP_PKEY>(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")),
              Owned<X509>(X509_new())};
  require(made.key && made.certificate);
  if (issuer == nullptr) issuer = &made;
  X509* certificate = made.certificate.get();
  std::uint64_t serial = 0;
  require(RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1);
  require(X509_set_version(certificate, X509_VERSION_3) == 1);
  require(ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial | 1) == 1);
  // A board without a battery wakes up in 1970.
  require(ASN1_TIME_set(X509_getm_notBefore(certificate), 0) != nullptr);
  require(X509_time_adj_ex(X509_getm_notAfter(certificate), kDaysValid, 0, nullptr) != nullptr);
  require(X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_UTF8,
                                     reinterpret_cast<const unsigned char*>(name.data()),
                                     static_cast<int>(std::min(name.size(), kLongestCommonName)),
                                     -1, 0) == 1);
  require(X509_set_issuer_name(certificate, X509_get_subject_name(issuer->certificate.get())) == 1);
  require(X509_set_pubkey(certificate, made.key.get()) == 1);
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer->certificate.get(), certificate, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const Owned<X509_EXTENSION> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()));
    require(extension && X509_add_ext(certificate, extension.get(), -1) == 1);
  }
  require(X509_sign(certificate, issuer->key.get(), EVP_sha256()) > 0);
  return made;
}

template <class Write>
std::string pem_of(const Write& write) {
  const Owned<BIO> memory(BIO_new(BIO_s_mem()));
  require(memory && write(memory.get()) == 1);
  char* text = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

// The folder appears whole, and for its owner alone.
void save_identity(const fs::path& folder, const Signed& identity, const Signed& authority) {
  const auto certificate_of = [](const Signed& owner) {
    return pem_of([&](BIO* to) { return PEM_write_bio_X509(to, owner.certificate.get()); });
  };
  const os::TemporaryFolder draft(fs::absolute(folder).parent_path());
  os::write_file(draft.path() / TlsIdentity::kAuthorityFile, certificate_of(authority));
  os::write_file(draft.path() / TlsIdentity::kCertificateFile, certificate_of(identity));
  os::write_file(draft.path() / TlsIdentity::kKeyFile, pem_of([&](BIO* to) {
                   return PEM_write_bio_PrivateKey(to, identity.key.get(), nullptr, nullptr, 0,
                                                   nullptr, nullptr);
                 }));
  fs::permissions(draft.path() / TlsIdentity::kKeyFile,
                  fs::perms::owner_read | fs::perms::owner_write);
  fs::rename(draft.path(), folder);
}

Signed load(const fs::path& folder) try {
  const TlsIdentity texts = TlsIdentity::read(folder);
  const auto stream_of = [](const std::string& text) {
    return Owned<BIO>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
  };
  return {Owned<EVP_PKEY>(
              PEM_read_bio_PrivateKey(stream_of(texts.key).get(), nullptr, nullptr, nullptr)),
          Owned<X509>(
              PEM_read_bio_X509(stream_of(texts.certificate).get(), nullptr, nullptr, nullptr))};
} catch (const std::runtime_error& error) {
  throw InputError(error.what());
}

bool is_ip_address(const std::string& name) {
  in6_addr address{};
  return ::inet_pton(AF_INET, name.c_str(), &address) == 1 ||
         ::inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

}  // namespace

struct Authority::Keys : Signed {};

Authority::Authority(const fs::path& folder) {
  if (fs::exists(folder)) {
    keys_ = std::make_unique<Keys>(Keys{load(folder)});
    return;
  }
  keys_ = std::make_unique<Keys>(
      Keys{make_certificate("silpil authority",
                            {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                             {NID_key_usage, "critical,keyCertSign"},
                             {NID_subject_key_identifier, "hash"}},
                            nullptr)});
  save_identity(folder, *keys_, *keys_);
}

Authority::~Authority() = default;

void Authority::issue(const fs::path& folder, Role role,
                      const std::vector<std::string>& names) const {
  Extensions extensions = {{NID_basic_constraints, "critical,CA:FALSE"},
                           {NID_key_usage, "critical,digitalSignature"},
                           {NID_ext_key_usage, role == Role::agent ? "serverAuth" : "clientAuth"},
                           {NID_authority_key_identifier, "keyid"}};
  if (role == Role::agent) {
    std::vector<std::string> typed;
    typed.reserve(names.size());
    for (const std::string& name : names)
      typed.push_back((is_ip_address(name) ? "IP:" : "DNS:") + name);
    extensions.emplace_back(NID_subject_alt_name, fmt::format("{}", fmt::join(typed, ",")));
  }
  save_identity(folder, make_certificate(names.at(0), extensions, keys_.get()), *keys_);
}

bool is_host_name(const std::string& name) {
  constexpr const char* kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  return is_ip_address(name) || (!name.empty() && name.size() <= 253 && name[0] != '.' &&
                                 name.find_first_not_of(kAllowed) == std::string::npos);
}

}  // namespace sil::board
