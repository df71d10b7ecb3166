#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace sil::board {

// Another machine to run on. It has `ssh` or `address`, or else stands for a `pool`.
struct Board {
  std::string name;
  bool on_cpu = false;

  // A destination as ssh takes it. An agent is copied there and started.
  std::string ssh;
  std::vector<std::string> ssh_options;
  // For that agent. A value that starts with ~/ is in the board's home folder.
  std::vector<std::pair<std::string, std::string>> environment;

  // Of a standing agent: "HOST:PORT" or "unix:PATH".
  std::string address;
  // The client's folder for mutual TLS. Empty without it.
  std::filesystem::path tls;

  // The names of like boards that share a run.
  std::vector<std::string> pool;

  bool operator==(const Board&) const = default;
};

}  // namespace sil::board
