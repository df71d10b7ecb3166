#include "host/target/agent_client.h"

#include <fmt/format.h>

#include <random>
#include <set>

#include "common/base/bug.h"
#include "common/base/digest.h"
#include "common/base/verbose.h"
#include "common/os/file_log.h"
#include "common/os/files.h"
#include "common/os/process.h"
#include "host/target/copied_files.h"
#include "host/target/translation.h"
#include "proto/wire/arguments.h"
#include "proto/wire/faults.h"

namespace sil::target {
namespace {

using namespace std::chrono_literals;

constexpr int kAttemptsAfterEviction = 3;

// An agent that leaves when its input closes.
class PrivateAgent : public Peer {
 public:
  PrivateAgent(const std::string& target, const os::Descriptor& connection, bool lend_input,
               const std::map<std::string, std::string>& environment) {
    os::Command command{{(os::installation_root() / "bin/sil-agent").string(), "--target", target,
                         "--connection", "3"},
                        environment};
    // Its workers inherit the observer, for Open.file_log.
    command.environment.merge(os::FileLog::environment_without_log());
    std::map<int, int> descriptors = {{STDIN_FILENO, lifeline_.first.get()}, {3, connection.get()}};
    if (lend_input) {
      command.arguments.insert(command.arguments.end(), {"--debugger-input", "4"});
      descriptors[4] = STDIN_FILENO;
    }
    if (verbose::is_on()) command.arguments.emplace_back("--verbose");
    process_.emplace(command, descriptors);
  }
  ~PrivateAgent() override {
    lifeline_ = {};
    process_->wait_for(10s);
  }

  std::string abandon() override {
    const std::optional<os::ExitStatus> status = process_->wait_for(200ms);
    process_->kill();
    if (status && status->code == kExitBug) return bug_report("its agent has met the error above");
    return status ? "It ended with " + status->text() + "." : "";
  }

 private:
  os::DescriptorPair lifeline_ = os::make_pipe();
  std::optional<os::Process> process_;
};

// All runs of this process share one place in an agent's queue.
const std::string& client_name() {
  static const std::string name = fmt::format("{}-{:x}", ::getpid(), std::random_device()());
  return name;
}

v1::BuildResponse build_error(const std::string& message) {
  v1::BuildResponse response;
  *response.mutable_fault() = wire::make_fault(v1::Fault::BUILD_ERROR, message);
  return response;
}

}  // namespace

std::unique_ptr<AgentClient> AgentClient::start_private(
    const std::string& target, bool lend_input,
    const std::map<std::string, std::string>& environment) {
  // A socket pair has no name: nobody else can connect, and nothing is left behind.
  os::DescriptorPair sockets = os::make_socket_pair();
  std::unique_ptr<PrivateAgent> process;
  try {
    process = std::make_unique<PrivateAgent>(target, sockets.second, lend_input, environment);
  } catch (const std::system_error& error) {
    throw TargetLost(error.what());
  }
  return std::make_unique<AgentClient>(
      Connection::over("the local agent", std::move(sockets.first), std::move(process)),
      std::nullopt);
}

bool AgentClient::answers() try {
  connection_->find_missing({});
  return true;
} catch (const TargetLost&) {
  return false;
}

v1::Description AgentClient::describe(unsigned expected_runs, bool expects_drafts) {
  v1::DescribeRequest request;
  request.set_expects_drafts(expects_drafts);
  request.set_expected_runs(expected_runs);
  request.set_on_cpu(remote_ && remote_->on_cpu);
  const verbose::Step step([&] {
    return "asking " + (remote_ ? remote_->name : "the local agent") + " for its device";
  });
  v1::Description description = connection_->describe(request);
  if (description.protocol() < wire::kOldestAgentProtocol ||
      description.oldest_protocol() > wire::kProtocol) {
    throw TargetLost(
        fmt::format("the agent is release {} and speaks protocol {} to {}; this program "
                    "speaks {} to {}. Update the older of the two",
                    description.release(), description.oldest_protocol(), description.protocol(),
                    wire::kOldestAgentProtocol, wire::kProtocol));
  }
  if (remote_ && !description.no_gpu().empty()) {
    throw TargetLost(fmt::format("{}: {}\nTo run on its CPU, give its entry `target = \"cpu\"`.",
                                 remote_->name, description.no_gpu()));
  }
  const std::scoped_lock lock(mutex_);
  conditions_ = description.conditions();
  return description;
}

const v1::Description& AgentClient::description() {
  const std::scoped_lock lock(describing_);
  if (!description_) description_ = describe(0);
  return *description_;
}

v1::BuildResponse AgentClient::build(const v1::BuildRequest& request) {
  const auto start = std::chrono::steady_clock::now();
  v1::BuildResponse response;
  if (is_private()) {
    response = connection_->build(request);
  } else if (description().no_compiler().empty()) {
    response = build_there(request);
  } else {
    response = build_on_host(request);
  }
  verbose::say([&] {
    return fmt::format("building {} took {}{}", fmt::join(request.sources(), ", "),
                       verbose::duration_text(std::chrono::steady_clock::now() - start),
                       response.cached() ? ", from the cache" : "");
  });
  const std::scoped_lock lock(mutex_);
  request_of_build_[response.build()] = request;
  return response;
}

v1::BuildResponse AgentClient::build_there(v1::BuildRequest request) {
  request.set_on_cpu(remote_->on_cpu);
  CopiedFiles copied(std::move(request), description());
  for (int attempt = 1;;) {
    const v1::BuildRequest whole = copied.request();
    if (const auto problem = send_missing({whole.files().begin(), whole.files().end()}))
      return copied.accounted(build_error(*problem));
    try {
      v1::BuildResponse response = connection_->build(whole);
      if (!copied.add_those_missed_by(response)) return copied.accounted(std::move(response));
    } catch (const Evicted&) {
      if (attempt++ == kAttemptsAfterEviction) throw;
    }
  }
}

v1::BuildResponse AgentClient::build_on_host(v1::BuildRequest request) {
  const v1::Description& there = description();
  const std::string lack =
      fmt::format("{} has no compiler: {}", remote_->name, there.no_compiler());
  if (there.device().kind() != v1::Device::GPU) return build_error(lack);
  if (request.kind() != v1::BuildRequest::KERNELS || remote_->host == nullptr) {
    return build_error(lack + "\nOnly `kernel` tests can be built on this machine instead.");
  }
  request.mutable_elsewhere()->set_architecture(there.device().architecture());
  request.mutable_elsewhere()->set_driver(there.device().driver());
  request.mutable_elsewhere()->set_machine(there.machine());
  v1::BuildResponse response = remote_->host->build(request);
  if (response.build().empty()) {
    response.mutable_fault()->mutable_message()->append(
        fmt::format("\nIt was built on this machine for {}, since {} has no compiler.",
                    there.device().architecture(), remote_->name));
    return response;
  }
  v1::SourceFile cubin;
  cubin.set_path(response.path());
  cubin.set_digest(response.build().substr(response.build().find('-') + 1));
  if (const auto problem = send_missing({cubin})) return build_error(*problem);
  response.mutable_compiler()->append(" (on the host)");
  return response;
}

std::optional<std::string> AgentClient::send_missing(const std::vector<v1::SourceFile>& files) {
  v1::Digests all;
  for (const v1::SourceFile& file : files) all.add_digests(file.digest());
  // Or two builds with a header in common would both send it.
  const std::scoped_lock one_at_a_time(sending_);
  const v1::Digests missing = connection_->find_missing(all);
  std::set<std::string> wanted(missing.digests().begin(), missing.digests().end());
  for (const v1::SourceFile& file : files) {
    if (wanted.erase(file.digest()) == 0) continue;
    std::error_code gone;
    const std::uintmax_t size = std::filesystem::file_size(file.path(), gone);
    if (const std::uint64_t most = description().limits().blob_bytes(); !gone && size > most) {
      return fmt::format("{} has {} bytes, but {} takes files of up to {}, half its --cache-limit",
                         file.path(), size, remote_->name, most);
    }
    const std::string bytes = gone ? "" : os::read_file(file.path());
    if (digest_of(bytes) != file.digest()) return file.path() + " was changed during the run";
    connection_->put(file.digest(), bytes);
  }
  return std::nullopt;
}

std::optional<std::string> AgentClient::keep(std::string_view bytes) {
  if (bytes.size() > description().limits().blob_bytes()) return std::nullopt;
  v1::Digests one;
  one.add_digests(digest_of(bytes));
  const std::scoped_lock one_at_a_time(sending_);
  if (!connection_->find_missing(one).digests().empty()) connection_->put(one.digests(0), bytes);
  return one.digests(0);
}

std::unique_ptr<RunCall> AgentClient::open(v1::Open open, v1::Loaded& loaded) {
  open.set_on_cpu(remote_ && remote_->on_cpu);
  open.set_client(client_name());
  open.set_report_waiting(true);
  for (int attempt = 1;; ++attempt) {
    std::unique_ptr<RunCall> call = connection_->run();
    v1::RunRequest request;
    *request.mutable_open() = open;
    call->write(request);
    if (v1::RunResponse response; read(*call, response)) {
      loaded = response.loaded();
      return call;
    }
    try {
      call->finish();
      throw TargetLost("the agent ended a run early");
    } catch (const Evicted&) {
      std::unique_lock lock(mutex_);
      const auto known = request_of_build_.find(open.build());
      if (attempt == kAttemptsAfterEviction || known == request_of_build_.end()) throw;
      const v1::BuildRequest again = known->second;
      lock.unlock();
      const v1::BuildResponse rebuilt = build(again);
      if (rebuilt.build().empty()) throw TestStopped(from_wire(rebuilt.fault()).finding);
      open.set_build(rebuilt.build());
    }
  }
}

bool AgentClient::read(RunCall& call, v1::RunResponse& response) {
  while (call.read(response)) {
    if (response.results().has_conditions()) {
      const std::scoped_lock lock(mutex_);
      conditions_ = response.results().conditions();
    }
    if (!response.has_waiting()) return true;
    if (on_waiting_) on_waiting_(response.waiting().clients_ahead());
  }
  return false;
}

v1::Conditions AgentClient::conditions() const {
  const std::scoped_lock lock(mutex_);
  return conditions_;
}

}  // namespace sil::target
