#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "common/base/bug.h"
#include "common/os/file_event.h"
#include "common/os/process.h"
#include "common/os/shared_arena.h"
#include "target-agent/worker/backend.h"
#include "target-agent/worker/channel.h"
#include "target-agent/worker/lifeline.h"
#include "target-agent/worker/own_bugs.h"
#include "target-agent/worker/steps.h"

namespace sil::worker {
namespace {

// For handlers, which get no arguments.
Backend* served = nullptr;
std::atomic<bool> loading = false;
pid_t worker_id = 0;
bool runs_once = false;
// Replies that go out with the next.
std::string held_back;
constexpr std::size_t kMostHeldBack = 2048;
// Threads of the user's code keep the stacks that they usually get.
constexpr std::size_t kThreadStackBytes = std::size_t{8} << 20;
constexpr const char* kRanOut = "its process ran out of memory";

void send(v1::WorkerReply& reply) {
  if (reply.has_loaded()) runs_once = reply.loaded().runs_once();
  // What a program's constructors print belongs to its run.
  if (reply.has_loaded() && !runs_once)
    reply.mutable_loaded()->set_printed(take_printed(STDOUT_FILENO));
  if (reply.has_result())
    reply.mutable_result()->set_printed(take_printed(STDOUT_FILENO, runs_once));
  if (!os::write_all(kChannelDescriptor, held_back += frame(reply))) ::_exit(0);
  held_back.clear();
}

bool receive(v1::WorkerRequest& request) {
  FrameLength length = 0;
  if (!os::read_exactly(kChannelDescriptor, &length, sizeof length)) return false;
  std::string bytes(length, '\0');
  return os::read_exactly(kChannelDescriptor, bytes.data(), length) &&
         request.ParseFromString(bytes);
}

[[noreturn]] void finish() {
  served->finish();
  ::_exit(0);
}

// Our own failure, which must not pass for the user's.
[[noreturn]] void give_up(const std::exception& error) {
  v1::WorkerReply reply;
  reply.set_failure(message_of(error));
  send(reply);
  ::_exit(0);
}

[[noreturn]] void abandon_after_crash(const std::string& what) {
  if (auto earlier = served->earlier_fault()) {
    earlier->mutable_message()->append("; then it " + what);
    abandon({*earlier});
  }
  std::vector<v1::Fault> faults = served->suspicions();
  faults.insert(faults.begin(), wire::make_fault(v1::Fault::CRASH, what));
  abandon(faults);
}

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  if (::getpid() != worker_id) ::_exit(128 + signal);
  if (signal == SIGSEGV && served->reopens(info->si_addr)) return;
  // Raised again, it ends us once this handler returns.
  if (asks_to_end(signal) && info->si_pid != worker_id) {
    ::raise(signal);
    return;
  }
  // The crash may have left the heap locked; the agent then reports the signal that ends us.
  ::alarm(2);
  if (has_hit_limit()) abandon_for_memory(kRanOut);
  std::string what = "crashed with " + os::ExitStatus{0, signal}.text();
  if (signal == SIGSEGV || signal == SIGBUS) {
    if (const auto fault = served->explain_address(info->si_addr)) abandon({*fault});
    if (info->si_code != SI_KERNEL) what += fmt::format(" at address {}", info->si_addr);
  }
  abandon_after_crash(what);
}

void report_crashes() {
  static std::array<std::byte, 1 << 17> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_flags = 0, .ss_size = spare_stack.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  ::sigaction(SIGSEGV, &action, nullptr);
  action.sa_flags |= static_cast<int>(SA_RESETHAND);
  for (const int signal : {SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGTERM, SIGHUP, SIGINT}) {
    ::sigaction(signal, &action, nullptr);
  }
  ::on_exit(
      [](int code, void*) {
        if (::getpid() != worker_id) return;
        if (has_hit_limit()) abandon_for_memory(kRanOut);
        abandon_after_crash(fmt::format("called exit({})", code));
      },
      nullptr);
  const rlimit no_core_files{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core_files);
}

// Code that is refused memory may throw, and a build may then fail to load.
void blame_limit_for(v1::Fault::Kind kind, google::protobuf::RepeatedPtrField<v1::Fault>& faults) {
  for (v1::Fault& fault : faults) {
    if (fault.kind() != kind || !has_hit_limit()) continue;
    const std::string effect = fault.message();
    fault = out_of_memory(kRanOut);
    fault.mutable_message()->append(": " + effect);
  }
}

class Server {
 public:
  Server(Backend& backend, bool serves_once) : backend_(backend), serves_once_(serves_once) {}

  void load(const v1::Load& request) {
    struct stat file {};
    ::stat(request.memory_path().c_str(), &file);
    std::optional<os::SharedPages> previous;
    if (!memory_ || file.st_ino != memory_inode_) {
      previous = std::exchange(memory_, os::map_shared_arena(request.memory_path()));
      memory_inode_ = file.st_ino;
    }
    v1::WorkerReply reply;
    ::setenv(os::kFileLogVariable, request.file_log().c_str(), 1);
    loading = true;
    errno = 0;
    v1::Loaded& loaded = *reply.mutable_loaded();
    loaded = attempt<v1::Loaded>([&] { return backend_.load(request, memory_->bytes()); });
    for (const auto kind : {v1::Fault::BUILD_ERROR, v1::Fault::CRASH})
      blame_limit_for(kind, *loaded.mutable_faults());
    if (serves_once_) loaded.set_spends_worker(true);
    loading = false;
    std::fflush(nullptr);
    send(reply);
  }

  void run(v1::Cases& batch) {
    std::vector<std::pair<v1::Case*, const v1::Run*>> runs;
    for (v1::Case& request : *batch.mutable_cases()) {
      for (const v1::Run& run : request.runs()) runs.emplace_back(&request, &run);
    }
    os::SharedPages& memory = memory_.value();
    v1::WorkerReply reply;
    for (std::size_t now = 0, unstarted = 0; now < runs.size(); ++now) {
      for (unstarted = std::max(unstarted, now); unstarted < runs.size(); ++unstarted) {
        if (!start_ahead(backend_, *runs[unstarted].first, *runs[unstarted].second, memory)) break;
      }
      const auto [request, run] = runs[now];
      errno = 0;
      *reply.mutable_result() = run_steps(backend_, *request, *run, memory, tell_of_wait);
      blame_limit_for(v1::Fault::CRASH, *reply.mutable_result()->mutable_faults());
      if (reply.result().completed() && backend_.is_next_done() &&
          held_back.size() < kMostHeldBack) {
        held_back += frame(reply);
        continue;
      }
      std::fflush(nullptr);
      send(reply);
      if (reply.result().worker_lost()) finish();
      if (reply.result().completed()) continue;
      // It has left no outputs to repeat.
      for (v1::Run& later : *request->mutable_runs()) later.clear_may_repeat();
    }
  }

 private:
  static void tell_of_wait(std::chrono::milliseconds waited) {
    v1::WorkerReply reply;
    reply.set_waited_ms(waited.count());
    send(reply);
  }

  Backend& backend_;
  bool serves_once_;
  std::optional<os::SharedPages> memory_;
  ino_t memory_inode_ = 0;
};

}  // namespace

void abandon(const std::vector<v1::Fault>& faults) {
  static std::atomic_flag leaving;
  while (leaving.test_and_set()) ::pause();
  v1::WorkerReply reply;
  if (loading) {
    *reply.mutable_loaded()->mutable_faults() = {faults.begin(), faults.end()};
  } else {
    *reply.mutable_result()->mutable_faults() = {faults.begin(), faults.end()};
    reply.mutable_result()->set_worker_lost(true);
    for (v1::Fault& fault : *reply.mutable_result()->mutable_faults()) {
      if (const auto step = current_step()) fault.set_step(*step);
    }
  }
  ::fflush_unlocked(stdout);
  send(reply);
  ::_exit(0);
}

void abandon_for_memory(const char* what) {
  release_spare_memory();
  abandon({out_of_memory(what)});
}

void serve(Backend& backend) {
  os::adapt_to_limits(kThreadStackBytes);
  keep_spare_memory();
  served = &backend;
  worker_id = ::getpid();
  if (::fcntl(kChannelDescriptor, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("This program is started by sil-agent.\n", stderr);
    ::_exit(2);
  }
  // What was printed before a hang should be seen too.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (std::getenv(kDebuggedVariable) == nullptr) leave_with_agent();
  // When memory runs out, the system should take us rather than the agent or the user's programs.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  intercept_bugs(give_up);
  try {
    v1::WorkerReply reply;
    *reply.mutable_hello() = backend.hello();
    send(reply);
    if (!reply.hello().has_device()) ::_exit(0);
    backend.warm_up();
    report_crashes();
    // What one test leaves mapped would count against the next. A GPU's context is worth keeping.
    Server server(backend,
                  os::are_mappings_limited() && reply.hello().device().kind() == v1::Device::CPU);
    for (v1::WorkerRequest request; receive(request);) {
      if (request.has_load()) server.load(request.load());
      if (request.has_run()) server.run(*request.mutable_run());
      if (request.finish()) finish();
    }
  } catch (const std::exception& error) {
    give_up(error);
  }
  ::_exit(0);
}

}  // namespace sil::worker
