#include "host/reference/interpreter.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include <array>
#include <list>

#include "common/os/system.h"
#include "host/target/errors.h"

namespace sil::reference {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Language = suite::HostFunction::Language;

constexpr std::size_t kMostKept = 8;
constexpr off_t kMostPrinted = 4096;

// The shell leaves a watcher behind, which ends the whole group once our end of its input closes.
// So not even a function that hangs outlives us.
constexpr const char* kWithWatcher =
    R"(exec 5<&0 </dev/null; (exec 3<&- 4>&-; read -r line <&5; kill -s KILL 0) & exec "$@" 5<&-)";

// A reply is "ok LENGTH" or "error LENGTH" on a line, and then that many bytes.
bool is_whole(const std::string& reply) {
  const std::size_t end = reply.find('\n');
  const std::size_t space = reply.find(' ');
  return end != std::string::npos && space < end &&
         reply.size() - end > std::strtoull(&reply[space], nullptr, 10);
}

using Key = std::tuple<Language, fs::path, bool>;

struct Shared {
  std::mutex mutex;
  // The latest to be asked for comes first.
  std::list<std::pair<Key, std::shared_ptr<Interpreter>>> kept;
};

Shared& shared() {
  static Shared interpreters;
  return interpreters;
}

}  // namespace

struct Interpreter::Running {
  os::TemporaryFolder scratch{os::scratch_folder()};
  os::Descriptor printed{
      ::open((scratch.path() / "printed").c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600)};
  os::DescriptorPair lifeline = os::make_pipe();
  os::DescriptorPair requests = os::make_pipe();
  os::DescriptorPair replies = os::make_pipe();
  std::optional<os::Process> process;
};

std::shared_ptr<Interpreter> Interpreter::for_function(const suite::HostFunction& function,
                                                       bool is_plant) {
  auto& [mutex, kept] = shared();
  const Key key{function.language, function.file.parent_path(), is_plant};
  const std::scoped_lock lock(mutex);
  const auto known =
      std::find_if(kept.begin(), kept.end(), [&](const auto& entry) { return entry.first == key; });
  if (known != kept.end()) {
    kept.splice(kept.begin(), kept, known);
  } else {
    kept.emplace_front(
        key, std::make_shared<Interpreter>(function.language, function.file.parent_path()));
  }
  if (kept.size() > kMostKept) kept.pop_back();
  return kept.front().second;
}

void Interpreter::forget_outdated() {
  const std::scoped_lock lock(shared().mutex);
  shared().kept.remove_if([](const auto& entry) {
    const std::optional<os::Dependencies> opened = entry.second->files_opened();
    return !opened || !opened->is_current();
  });
}

Interpreter::Interpreter(Language language, fs::path folder)
    : language_(language),
      folder_(std::move(folder)),
      observation_({folder_, fs::weakly_canonical(folder_)},
                   language == Language::python ? os::Observation::Programs::python
                                                : os::Observation::Programs::octave) {}

std::optional<os::Dependencies> Interpreter::files_opened() {
  const std::scoped_lock lock(observing_);
  const bool has_answered = has_answered_;
  const std::vector<os::FileLog::Entry> entries = log_.take();
  // The shell that starts it is observed in any case, but does not ask for its libraries.
  is_observed_ = is_observed_ || std::ranges::any_of(entries, [](const auto& entry) {
                   return entry.kind == os::FileEvent::Kind::loaded;
                 });
  observation_.add(entries);
  if (has_answered && !is_observed_) return std::nullopt;
  return observation_.users();
}

void Interpreter::forget_files() {
  files_opened();
  const std::scoped_lock lock(observing_);
  observation_.start_again();
}

void Interpreter::start() {
  const bool is_python = language_ == Language::python;
  const std::string name = is_python ? os::python_name() : os::octave_name();
  const std::optional<fs::path> program = os::find_program(name);
  if (!program) {
    throw Failure(FindingKind::reference_error,
                  fmt::format("cannot find {}; install {}, or run with --recordings", name,
                              is_python ? "Python with NumPy or set SIL_PYTHON"
                                        : "GNU Octave or set SIL_OCTAVE"));
  }
  auto running = std::make_shared<Running>();
  const fs::path servers = os::installation_root() / "share/silpil/servers";
  os::Command command{{"sh", "-c", kWithWatcher, "sh", fs::absolute(*program).string()},
                      {{"SIL_SERVER_SCRATCH", running->scratch.path().string()}},
                      folder_};
  command.environment.merge(log_.environment());
  if (is_python) {
    command.arguments.insert(command.arguments.end(), {"-B", (servers / "sil_serve.py").string()});
  } else {
    command.environment["SIL_SERVER_FOLDER"] = servers.string();
    command.arguments.insert(
        command.arguments.end(),
        {"--quiet", "--no-history", "--eval", "addpath(getenv('SIL_SERVER_FOLDER')); sil_serve()"});
  }
  running->process.emplace(command,
                           std::map<int, int>{{STDIN_FILENO, running->lifeline.first.get()},
                                              {STDOUT_FILENO, running->printed.get()},
                                              {STDERR_FILENO, running->printed.get()},
                                              {3, running->requests.first.get()},
                                              {4, running->replies.second.get()}});
  running->replies.second = {};
  // We keep its end of the requests open, so that no write can raise SIGPIPE.
  ::fcntl(running->requests.second.get(), F_SETFL, O_NONBLOCK);
  running_ = std::move(running);
}

std::string Interpreter::take_printed() {
  const int file = running_->printed.get();
  const off_t size = ::lseek(file, 0, SEEK_END);
  if (size <= 0) return {};
  std::string text(std::min(size, kMostPrinted), '\0');
  text.resize(std::max<ssize_t>(
      0, ::pread(file, text.data(), text.size(), size - static_cast<off_t>(text.size()))));
  if (::ftruncate(file, 0) != 0) os::throw_errno("cannot clear an interpreter's output");
  return "\n" + text;
}

std::optional<std::string> Interpreter::exchange(std::string_view request,
                                                 std::chrono::milliseconds limit,
                                                 const std::function<bool()>& cancelled) {
  constexpr off_t kFlood = 16 << 20;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  std::string reply;
  std::array<char, 1 << 16> piece;
  while (!is_whole(reply)) {
    std::array<pollfd, 2> ends = {
        {{running_->replies.first.get(), POLLIN, 0},
         {request.empty() ? -1 : running_->requests.second.get(), POLLOUT, 0}}};
    if (::poll(ends.data(), ends.size(), 50) == 0) {
      if (running_->process->wait_for(0ms)) return std::nullopt;
      if (::lseek(running_->printed.get(), 0, SEEK_END) > kFlood) take_printed();
    }
    if (cancelled()) throw target::TargetLost("cancelled");
    if (std::chrono::steady_clock::now() > deadline) {
      throw Failure(FindingKind::timeout,
                    fmt::format("did not finish within {:g} s{}",
                                std::chrono::duration<double>(limit).count(), take_printed()));
    }
    if (ends[1].revents != 0)
      request.remove_prefix(
          std::max<ssize_t>(0, ::write(ends[1].fd, request.data(), request.size())));
    if (ends[0].revents == 0) continue;
    const ssize_t count = ::read(ends[0].fd, piece.data(), piece.size());
    if (count == 0) return std::nullopt;
    reply.append(piece.data(), std::max<ssize_t>(0, count));
  }
  return reply;
}

std::string Interpreter::ask(std::string_view request, std::chrono::milliseconds limit,
                             const std::function<bool()>& cancelled) {
  if (!running_) start();
  std::optional<std::string> reply;
  try {
    reply = exchange(request, limit, cancelled);
    if (!reply) {
      running_->process->wait_for(2s);
      throw Failure(FindingKind::crash,
                    fmt::format("ended its interpreter with {}{}", running_->process->kill().text(),
                                take_printed()));
    }
  } catch (...) {
    running_.reset();
    throw;
  }
  has_answered_ = true;
  const std::string printed = take_printed();
  const bool is_error = reply->starts_with("error");
  reply->erase(0, reply->find('\n') + 1);
  if (is_error) throw Failure(FindingKind::crash, *reply + printed, true);
  return *std::move(reply);
}

}  // namespace sil::reference
