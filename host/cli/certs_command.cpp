#include "host/cli/certs_command.h"

#include <fmt/core.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <set>

#include "common/base/shell_word.h"
#include "host/board/certificates.h"
#include "host/cli/command.h"
#include "host/report/text.h"
#include "host/support/input_error.h"

namespace sil::cli {
namespace {
namespace fs = std::filesystem;
using Role = board::Authority::Role;

constexpr const char* kAuthorityFolder = "authority";

struct Holder {
  Role role;
  // The first names its folder.
  std::vector<std::string> names;
};

std::vector<Holder> holders_of(const CertificateOrder& order) {
  if (order.hosts.empty() && order.clients.empty()) {
    throw InputError("name the agent's host, as clients will: pil certs FOLDER orin.lab");
  }
  std::vector<Holder> holders;
  for (const std::string& host : order.hosts) {
    boost::algorithm::split(holders.emplace_back(Holder{Role::agent}).names, host,
                            boost::algorithm::is_any_of(","));
  }
  for (const std::string& client : order.clients) holders.push_back({Role::client, {client}});
  if (order.clients.empty()) holders.push_back({Role::client, {"client"}});
  std::set<std::string> folders = {kAuthorityFolder};
  for (const Holder& holder : holders) {
    for (const std::string& name : holder.names) {
      if (board::is_host_name(name)) continue;
      throw InputError(shell_word(name) + " is neither a name nor an IP address; give no port");
    }
    if (!folders.insert(holder.names[0]).second) {
      throw InputError("two certificates can't both be named " + holder.names[0]);
    }
  }
  return holders;
}

}  // namespace

int certs_command(const CertificateOrder& order) {
  const std::vector<Holder> holders = holders_of(order);
  const fs::path root = order.folder;
  const auto shown = [](const fs::path& path) {
    return report::printable(shell_word(path.string()));
  };
  const board::Authority authority(root / kAuthorityFolder);
  fmt::print("{} signs the others. Keep it to yourself.\n", shown(root / kAuthorityFolder));
  for (const Holder& holder : holders) {
    const fs::path folder = root / holder.names[0];
    if (fs::exists(folder)) {
      fmt::print("{} is there already, and was kept.\n", shown(folder));
      continue;
    }
    authority.issue(folder, holder.role, holder.names);
    if (holder.role == Role::agent) {
      fmt::print("{0} is for that machine:\n  sil-agent --listen '[::]:50051' --tls {0}\n",
                 shown(folder));
    } else {
      fmt::print("{0} is for a client:\n  pil board add lab --address HOST:50051 --tls {0}\n",
                 shown(folder));
    }
  }
  return kExitPassed;
}

}  // namespace sil::cli
