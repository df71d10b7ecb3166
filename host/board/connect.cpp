#include "host/board/connect.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <mutex>

#include "host/board/agent_bundle.h"
#include "host/board/remote_shell.h"
#include "host/support/input_error.h"
#include "host/support/shell_word.h"
#include "proto/wire/channel_settings.h"

namespace sil::board {
namespace {

using target::TargetLost;

static_assert(wire::kAgentGreeting.starts_with(RemoteShell::kMark));

// Each is one line, which the shell reads whole before it runs any of it.
constexpr const char* kAskMachine = R"sh(printf '\nsilpil: %s\n' "$(uname -m)")sh";

constexpr const char* kAskVersion =
    R"sh(agents="${{SIL_CACHE_DIR:-${{XDG_CACHE_HOME:-$HOME/.cache}}/silpil}}/agents"; )sh"
    R"sh(agent="$agents"/{}; )sh"
    R"sh(if [ -s "$agent/bin/sil-agent" ]; then touch "$agent"; echo 'silpil: present'; )sh"
    R"sh(else echo 'silpil: absent'; fi)sh";

// The folder appears whole or not at all, and of two who install at once either may win. Any
// failure ends the shell, which would otherwise take the rest of the archive for commands.
constexpr const char* kInstall =
    R"sh(umask 077; mkdir -p "$agents" || exit; )sh"
    R"sh(find "$agents" -mindepth 1 -maxdepth 1 \( -mtime +14 -o -name '*.draft-*' -mmin +60 \) )sh"
    R"sh(-exec rm -rf {{}} +; )sh"
    R"sh([ -d "$agent" ] && [ ! -s "$agent/bin/sil-agent" ] && rm -rf "$agent"; )sh"
    R"sh(draft=$(mktemp -d "$agent.draft-XXXXXX") || exit; echo 'silpil: ready'; )sh"
    R"sh(head -c {} | tar -xzmf - --no-same-owner -C "$draft" || {{ rm -rf "$draft"; exit 1; }}; )sh"
    R"sh(find "$draft" -type f -exec sync {{}} +; )sh"
    R"sh(mv -T "$draft" "$agent" 2>/dev/null || rm -rf "$draft"; echo 'silpil: installed')sh";

constexpr const char* kStart =
    R"sh(exec ${{SIL_LAUNCHER:+"$SIL_LAUNCHER"}} "$agent/bin/sil-agent" --stdio --target {})sh";

std::string ask(RemoteShell& shell, const std::string& command) {
  shell.send(command + "\n");
  return shell.answer();
}

std::string exports_of(const Board& board) {
  std::string exports;
  for (const auto& [name, value] : board.environment) {
    exports += fmt::format(
        "export {}={}; ", name,
        value.starts_with("~/") ? "\"$HOME\"" + shell_word(value.substr(1)) : shell_word(value));
  }
  return exports;
}

// Several boards must not ask for passwords at once.
std::unique_lock<std::mutex> take_terminal() {
  static std::mutex terminal;
  const bool exists = os::Descriptor(::open("/dev/tty", O_RDONLY | O_CLOEXEC)).get() >= 0;
  return exists ? std::unique_lock(terminal) : std::unique_lock<std::mutex>();
}

std::unique_ptr<target::Connection> deploy(const Board& board, const std::string& name,
                                           const Connecting& connecting) {
  std::string stage = "can't be reached";
  std::string advice = fmt::format("\n`ssh {}` must work first.", shell_word(board.ssh));
  try {
    std::unique_lock terminal = take_terminal();
    auto shell = std::make_unique<RemoteShell>(board, connecting.cancelled);
    const std::string machine = ask(*shell, exports_of(board) + kAskMachine);
    terminal = {};

    stage = "can't be given an agent";
    advice.clear();
    const AgentBundle bundle(machine);
    if (ask(*shell, fmt::format(kAskVersion, shell_word(bundle.version()))) != "present") {
      const std::string archive = bundle.archive();
      connecting.note(fmt::format("Copying the agent for {} to {} ({:.1f} MB).", machine,
                                  board.name, static_cast<double>(archive.size()) / 1e6));
      ask(*shell, fmt::format(kInstall, archive.size()));
      shell->send(archive);
      shell->answer();
    }

    stage = "can't start its agent";
    ask(*shell, fmt::format(kStart, board.on_cpu ? "cpu" : "gpu"));
    os::Descriptor socket = shell->take_socket();
    return target::Connection::over(name, std::move(socket), std::move(shell));
  } catch (const std::runtime_error& error) {
    throw TargetLost(fmt::format("{} {}: {}{}", name, stage, error.what(), advice));
  }
}

std::optional<os::TlsIdentity> identity_of(const Board& board) {
  if (board.tls.empty()) return std::nullopt;
  try {
    return os::TlsIdentity::read(board.tls);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("`tls` of the board {}: {}", board.name, error.what()));
  }
}

}  // namespace

std::unique_ptr<target::AgentClient> connect(const Board& board, target::AgentClient& host,
                                             const Connecting& connecting) {
  const std::string name = "the board " + board.name;
  return std::make_unique<target::AgentClient>(
      board.ssh.empty()
          ? target::Connection::to(name + " at " + board.address, board.address, identity_of(board))
          : deploy(board, name, connecting),
      target::AgentClient::Remote{name, board.on_cpu, &host});
}

}  // namespace sil::board
