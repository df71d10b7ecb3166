#include <fcntl.h>
#include <malloc.h>
#include <sys/signalfd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "common/base/bug.h"
#include "common/base/verbose.h"
#include "proto/wire/chunks.h"
#include "target-agent/service/serving.h"

namespace sil::service {
namespace {

// Must come before any thread starts.
os::Descriptor catch_stop_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return os::Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC));
}

void keep_from_children(int descriptor, const char* option) {
  if (::fcntl(descriptor, F_SETFD, FD_CLOEXEC) != 0) os::throw_errno(option);
}

// The variables reach an agent that sil or pil starts.
void add_limits(CLI::App& app, Settings& settings) {
  const auto add_size = [&](const char* name, std::uint64_t& bytes, const char* variable,
                            const char* help) {
    app.add_option(name, bytes, help)
        ->transform(CLI::AsSizeValue(true).description(""))
        ->check(CLI::PositiveNumber.description(""))
        ->type_name("SIZE")
        ->envname(variable);
  };
  add_size("--cache-limit", settings.cache_bytes, "SIL_CACHE_LIMIT",
           "Of sources and builds (default 4GiB)");
  add_size("--tensor-limit", settings.case_bytes, "SIL_TENSOR_LIMIT",
           "Of one case's arrays (default half the memory)");
  app.add_option("--queue-limit", settings.waiting_clients, "How many clients may wait")
      ->check(CLI::Range(1, 256))
      ->capture_default_str();
  app.add_option("--parallel-runs", settings.parallel_runs,
                 "How many tests may have a worker at once (default: what suits the device)")
      ->check(CLI::Range(1, 256))
      ->envname("SIL_PARALLEL_RUNS");
}

int agent_main(int count, char** arguments) {
  os::adapt_to_limits();
  wire::keep_memory_of_chunks();
  CLI::App app("Builds and runs CUDA code for sil and pil.", "sil-agent");
  app.set_version_flag("--version", "sil-agent " SIL_RELEASE);
  Settings settings;
  std::string target = "auto";
  app.add_option("--target", target, "The GPU, the CPU, or the CPU only where there is no GPU")
      ->check(CLI::IsMember({"auto", "gpu", "cpu"}))
      ->capture_default_str();
  auto* how = app.add_option_group("How clients reach it");
  how->require_option(1);
  std::string address;
  auto* listen = how->add_option("--listen", address, "HOST:PORT or unix:PATH");
  bool on_stdio = false;
  how->add_flag("--stdio", on_stdio, "Standard input and output, as pil does through ssh");
  int connection = -1;
  how->add_option("--connection", connection,
                  "An inherited socket to the one client; the agent ends when its input closes");
  std::string tls_folder;
  app.add_option("--tls", tls_folder,
                 "A folder that `pil certs` made for this machine; needed to serve others")
      ->type_name("FOLDER")
      ->check([](const std::string& folder) {
        return folder.empty() ? "it is empty; name a folder that `pil certs` made" : "";
      })
      ->needs(listen);
  add_limits(app, settings);
  app.add_flag_callback(
      "--verbose", [] { verbose::turn_on("agent"); },
      "Shows the commands that it runs, on standard error");
  app.add_option("--debugger-input", settings.debugger_input,
                 "With --connection: an inherited descriptor that a debugger may read");
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  settings.target = target == "gpu"   ? TargetChoice::gpu
                    : target == "cpu" ? TargetChoice::cpu
                                      : TargetChoice::automatic;
  settings.is_private = connection >= 0;
  if (!settings.is_private) {
    settings.debugger_input.reset();
    // Arrays come in pieces, and each of malloc's heaps would keep its own store of those.
    ::mallopt(M_ARENA_MAX, 1);
  }
  const os::Descriptor stop = catch_stop_signals();
  if (settings.is_private) {
    keep_from_children(connection, "--connection");
    if (settings.debugger_input) keep_from_children(*settings.debugger_input, "--debugger-input");
    serve_privately(settings, os::Descriptor(connection), stop);
  } else if (on_stdio) {
    serve_on_stdio(settings, stop);
  } else {
    serve_standing(settings, address, tls_folder, stop);
  }
  return 0;
}

}  // namespace
}  // namespace sil::service

int main(int count, char** arguments) {
  sil::report_uncaught_exceptions();
  try {
    return sil::service::agent_main(count, arguments);
  } catch (const std::invalid_argument& mistake) {
    std::cerr << "sil-agent: " << mistake.what() << '\n';
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "sil-agent: " << sil::message_of(error) << '\n';
    return sil::is_bug(error) ? sil::kExitBug : 3;
  }
}
