#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace sil::board {

// Signs the certificates of one lab's agents and clients. Everything here throws InputError.
class Authority {
 public:
  enum class Role { agent, client };

  // Opens the one in `folder`, or makes it there.
  explicit Authority(const std::filesystem::path& folder);
  ~Authority();

  // Fills a new folder as os::TlsIdentity reads it. An agent's certificate is for `names`, which
  // are host names or IP addresses. Neither role's can be used for the other.
  void issue(const std::filesystem::path& folder, Role role,
             const std::vector<std::string>& names) const;

 private:
  struct Keys;
  std::unique_ptr<Keys> keys_;
};

// Whether it can stand in a certificate, and name a folder.
bool is_host_name(const std::string& name);

}  // namespace sil::board
