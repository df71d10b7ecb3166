#include "target-agent/service/peer_user.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <fstream>
#include <limits>
#include <sstream>

namespace sil::service {
namespace {

// The tables are read in pieces, and may skip a row while other connections come and go.
constexpr int kMostReadings = 3;

// One end of a TCP connection, as the kernel's tables spell it. An IPv4 address has a spelling for
// each table, since the other end may be an IPv6 socket that maps it.
struct End {
  std::string in_tcp;
  std::string in_tcp6;
};

End end_of(const sockaddr_storage& name) {
  std::array<std::uint32_t, 4> words = {0, 0, htonl(0xffff), 0};
  std::uint16_t port = 0;
  if (name.ss_family == AF_INET) {
    const auto& ipv4 = reinterpret_cast<const sockaddr_in&>(name);
    words[3] = ipv4.sin_addr.s_addr;
    port = ntohs(ipv4.sin_port);
  } else {
    const auto& ipv6 = reinterpret_cast<const sockaddr_in6&>(name);
    std::memcpy(words.data(), &ipv6.sin6_addr, sizeof words);
    port = ntohs(ipv6.sin6_port);
  }
  const bool is_ipv4 = words[0] == 0 && words[1] == 0 && words[2] == htonl(0xffff);
  return {is_ipv4 ? fmt::format("{:08X}:{:04X}", words[3], port) : "",
          fmt::format("{:08X}:{:04X}", fmt::join(words, ""), port)};
}

std::optional<uid_t> owner_in(const char* table, const std::string& local,
                              const std::string& remote) {
  // Only an established socket counts: one that is closing may have the same ends, or no owner.
  const std::string wanted = fmt::format(": {} {} {:02X} ", local, remote, int{TCP_ESTABLISHED});
  std::ifstream rows(table);
  for (std::string row; !local.empty() && std::getline(rows, row);) {
    const std::size_t at = row.find(wanted);
    if (at == std::string::npos) continue;
    std::istringstream fields(row.substr(at + wanted.size()));
    std::string skipped;
    uid_t owner = 0;
    std::uint64_t inode = 0;
    fields >> skipped >> skipped >> skipped >> owner >> skipped >> inode;
    // A socket that no process holds has no inode, and is listed as root's.
    if (fields && inode != 0) return owner;
  }
  return std::nullopt;
}

// Netlink would be quicker, but a board's kernel may be built without its socket diagnostics.
std::optional<uid_t> tcp_peer_of(int connection, const End& ours) {
  sockaddr_storage name{};
  const auto is_connected = [&] {
    socklen_t size = sizeof name;
    return ::getpeername(connection, reinterpret_cast<sockaddr*>(&name), &size) == 0;
  };
  for (int reading = 0; reading < kMostReadings && is_connected(); ++reading) {
    const End theirs = end_of(name);
    auto owner = owner_in("/proc/self/net/tcp6", theirs.in_tcp6, ours.in_tcp6);
    if (!owner) owner = owner_in("/proc/self/net/tcp", theirs.in_tcp, ours.in_tcp);
    // After a reset, the row could be that of a later connection from the same port.
    if (owner && is_connected()) return owner;
  }
  return std::nullopt;
}

std::optional<uid_t> unix_peer_of(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return std::nullopt;
  return peer.uid;
}

// In a user namespace, all the users that it does not map are shown as one.
bool stands_for_many(uid_t user) {
  uid_t unmapped = 65534;
  std::ifstream("/proc/sys/kernel/overflowuid") >> unmapped;
  std::ifstream map("/proc/self/uid_map");
  if (user != unmapped || !map) return false;
  std::uint64_t mapped = 0;
  for (std::uint64_t inside = 0, outside = 0, count = 0; map >> inside >> outside >> count;)
    mapped += count;
  return mapped < std::numeric_limits<uid_t>::max();
}

}  // namespace

std::optional<uid_t> peer_user_of(const os::Descriptor& connection) {
  sockaddr_storage ours{};
  socklen_t size = sizeof ours;
  if (::getsockname(connection.get(), reinterpret_cast<sockaddr*>(&ours), &size) != 0)
    return std::nullopt;
  const std::optional<uid_t> user = ours.ss_family == AF_UNIX
                                        ? unix_peer_of(connection.get())
                                        : tcp_peer_of(connection.get(), end_of(ours));
  return user && !stands_for_many(*user) ? user : std::nullopt;
}

}  // namespace sil::service
