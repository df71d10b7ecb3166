#include "host/board/connect.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <mutex>

#include "common/base/shell_word.h"
#include "common/base/verbose.h"
#include "host/board/agent_bundle.h"
#include "host/board/remote_shell.h"
#include "host/support/input_error.h"
#include "proto/wire/channel_settings.h"

namespace sil::board {
namespace {

using target::TargetLost;

static_assert(wire::kAgentGreeting.starts_with(RemoteShell::kMark));

// Each is one line, which the shell reads whole before it runs any of it.
constexpr const char* kAskMachine = R"sh(echo "silpil: $(uname -m)")sh";

// It finds the cache as os::cache_folder() does, and answers with what is wrong with it, if so.
constexpr const char* kTryCache =
    R"sh(umask 077; cache=$HOME/.cache/silpil; )sh"
    R"sh(case $XDG_CACHE_HOME in /*) cache=$XDG_CACHE_HOME/silpil;; esac; )sh"
    R"sh([ -z "$SIL_CACHE_DIR" ] || {{ cache=$SIL_CACHE_DIR; )sh"
    R"sh({{ [ -z "$(ls -A "$cache" 2>/dev/null)" ] || [ -e "$cache/.{0}" ]; }} && )sh"
    R"sh([ ! -e "$cache/{0}" ] || cache=$cache/{0}; }}; agents=$cache/agents; )sh"
    R"sh({{ mkdir -p "$cache" && touch "$cache/.{0}"; }} 2>/dev/null; )sh"
    R"sh([ -d "$agents" ] || rm -f "$agents" 2>/dev/null; )sh"
    R"sh(if probe=$({{ mkdir -p "$agents" && mktemp "$agents/probe.draft-XXXXXX"; }} 2>&1); then )sh"
    R"sh(chmod u+x "$probe"; if "$probe" 2>/dev/null; then problem=; else )sh"
    R"sh(problem="its cache $cache is on a noexec mount, so the agent can't run there"; fi; )sh"
    R"sh(rm -f "$probe"; else problem="its cache $cache can't be written: ${{probe##*: }}"; fi; )sh"
    R"sh(printf 'silpil: %s\n' "$problem")sh";

// A version is named by the release and the start of its digest: "0.1.0-3f9a1c0b2d4e".
constexpr const char* kAskVersion =
    R"sh(agent="$agents/)sh" SIL_RELEASE R"sh(-{0:.12}"; is_whole() ( cd "$agent" && )sh"
    R"sh([ -z "$(find bin libexec -type f ! -perm -u+x)" ] && )sh"
    R"sh([ "$(find . -type f -exec sha256sum {{}} + | LC_ALL=C sort | sha256sum)" = '{0}  -' ] )sh"
    R"sh() 2>/dev/null; if is_whole; then touch "$agent"; echo 'silpil: whole'; )sh"
    R"sh(elif [ -e "$agent" ]; then echo 'silpil: damaged'; else echo 'silpil: absent'; fi)sh";

// The folder appears whole or not at all, and of two who install at once either may win. Any
// failure ends the shell, which would otherwise take the rest of the archive for commands.
constexpr const char* kInstall =
    R"sh(find "$agents" -mindepth 1 -maxdepth 1 \( -name '*.draft-??????' -mmin +60 -o )sh"
    R"sh(-name '[0-9]*.[0-9]*.[0-9]*-????????????' -mtime +14 \) -exec rm -rf {{}} +; )sh"
    R"sh(draft=$(mktemp -d "$agent.draft-XXXXXX") || exit; echo 'silpil: ready'; )sh"
    R"sh(head -c {} | tar -xzmf - --no-same-owner -C "$draft" || {{ rm -rf "$draft"; exit 1; }}; )sh"
    R"sh(find "$draft" -type f -exec sync {{}} +; )sh"
    R"sh(( flock -w 60 9 2>/dev/null; is_whole || {{ rm -rf "$agent"; mv -T "$draft" "$agent"; }} )sh"
    R"sh() 9<"$agents"; rm -rf "$draft"; echo 'silpil: installed')sh";

constexpr const char* kStart =
    R"sh(exec ${{SIL_LAUNCHER:+"$SIL_LAUNCHER"}} "$agent/bin/sil-agent" --stdio --target {}{})sh";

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

void provide_agent(RemoteShell& shell, const Board& board, const Connecting& connecting) {
  const std::string machine = ask(shell, exports_of(board) + kAskMachine);
  const AgentBundle bundle(machine);
  if (const std::string problem = ask(shell, fmt::format(kTryCache, os::kOwnCacheFolder));
      !problem.empty()) {
    throw TargetLost(problem +
                     "\nName a folder where you may write files and run programs, in its entry of "
                     "boards.toml:\n  environment = { SIL_CACHE_DIR = \"FOLDER\" }");
  }
  const std::string state = ask(shell, fmt::format(kAskVersion, bundle.digest()));
  if (state == "whole") return;
  const std::string archive = bundle.archive();
  connecting.note(fmt::format("Copying the agent for {} to {} ({:.1f} MB){}.", machine, board.name,
                              static_cast<double>(archive.size()) / 1e6,
                              state == "damaged" ? " again, since the copy there is damaged" : ""));
  ask(shell, fmt::format(kInstall, archive.size()));
  shell.send(archive);
  shell.answer();
}

std::unique_ptr<target::Connection> deploy(const Board& board, const std::string& name,
                                           const Connecting& connecting) {
  std::string stage = "can't be reached";
  try {
    std::unique_lock terminal = take_terminal();
    auto shell = std::make_unique<RemoteShell>(board, connecting.cancelled);
    shell->await_login([&](const std::string& text) { connecting.note(board.name + ": " + text); });
    terminal = {};

    stage = "can't be given an agent";
    provide_agent(*shell, board, connecting);

    stage = "can't start its agent";
    ask(*shell,
        fmt::format(kStart, board.on_cpu ? "cpu" : "gpu", verbose::is_on() ? " --verbose" : ""));
    os::Descriptor socket = shell->take_socket();
    return target::Connection::over(name, std::move(socket), std::move(shell));
  } catch (const std::runtime_error& error) {
    throw TargetLost(fmt::format("{} {}: {}", name, stage, error.what()));
  }
}

std::optional<os::TlsIdentity> identity_of(const Board& board) {
  if (board.tls.empty()) return std::nullopt;
  try {
    return os::TlsIdentity::read(board.tls);
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("`tls` of the board {}: {}", board.name, error.what()));
  }
}

}  // namespace

std::unique_ptr<target::AgentClient> connect(const Board& board, target::AgentClient& host,
                                             const Connecting& connecting) {
  const std::string name = "the board " + board.name;
  const verbose::Step step([&] { return "connecting to " + name; });
  return std::make_unique<target::AgentClient>(
      board.ssh.empty()
          ? target::Connection::to(name + " at " + board.address, board.address, identity_of(board))
          : deploy(board, name, connecting),
      target::AgentClient::Remote{name, board.on_cpu, &host});
}

}  // namespace sil::board
