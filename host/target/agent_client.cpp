#include "host/target/agent_client.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/create_channel_posix.h>

#include <mutex>
#include <set>

#include "host/target/errors.h"
#include "proto/sil/agent.grpc.pb.h"
#include "proto/wire/arguments.h"
#include "proto/wire/channel_settings.h"
#include "target-agent/os/descriptor.h"
#include "target-agent/os/files.h"
#include "target-agent/os/process.h"

namespace sil::target {
namespace {

using namespace std::chrono_literals;

// An agent that leaves when its input closes.
class PrivateAgent {
 public:
  PrivateAgent(const std::string& target, const os::Descriptor& connection, bool lend_input) {
    os::Command command{{(os::installation_root() / "bin/sil-agent").string(), "--target", target,
                         "--connection", "3"}};
    std::map<int, int> descriptors = {{STDIN_FILENO, lifeline_.first.get()}, {3, connection.get()}};
    if (lend_input) {
      command.arguments.insert(command.arguments.end(), {"--debugger-input", "4"});
      descriptors[4] = STDIN_FILENO;
    }
    process_.emplace(command, descriptors);
  }
  PrivateAgent(const PrivateAgent&) = delete;
  PrivateAgent& operator=(const PrivateAgent&) = delete;
  ~PrivateAgent() {
    lifeline_ = {};
    process_->wait_for(10s);
  }

 private:
  os::DescriptorPair lifeline_ = os::make_pipe();
  std::optional<os::Process> process_;
};

grpc::ChannelArguments channel_arguments() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(wire::kLargestMessage);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  return arguments;
}

// The calls in progress.
class Calls {
 public:
  class Context : public grpc::ClientContext {
   public:
    explicit Context(Calls& calls) : calls_(calls) {
      const std::scoped_lock lock(calls_.mutex_);
      calls_.open_.insert(this);
      if (calls_.cancelled_) TryCancel();
    }
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() {
      const std::scoped_lock lock(calls_.mutex_);
      calls_.open_.erase(this);
    }

    void check(const grpc::Status& status) const {
      if (status.ok()) return;
      if (status.error_code() == grpc::FAILED_PRECONDITION)
        throw TargetLost(status.error_message());
      const bool is_gone = status.error_code() == grpc::UNAVAILABLE;
      throw TargetLost(fmt::format("{} {}: {}", calls_.peer_,
                                   is_gone ? "can't be reached" : "failed",
                                   status.error_message()));
    }

   private:
    Calls& calls_;
  };

  explicit Calls(std::string peer) : peer_(std::move(peer)) {}

  void cancel_all() {
    const std::scoped_lock lock(mutex_);
    cancelled_ = true;
    for (Context* context : open_) context->TryCancel();
  }

 private:
  std::string peer_;
  std::mutex mutex_;
  std::set<Context*> open_;
  bool cancelled_ = false;
};

class GrpcRunCall : public RunCall {
 public:
  GrpcRunCall(v1::Agent::Stub& stub, Calls& calls)
      : context_(calls), stream_(stub.Run(&context_)) {}

  bool write(const v1::RunRequest& request) override { return stream_->Write(request); }
  bool read(v1::RunResponse& response) override { return stream_->Read(&response); }
  void end_writes() override { stream_->WritesDone(); }
  void cancel() override { context_.TryCancel(); }
  void finish() override {
    const grpc::Status status = stream_->Finish();
    if (status.error_code() == grpc::RESOURCE_EXHAUSTED) throw std::bad_alloc();
    context_.check(status);
  }

 private:
  Calls::Context context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::RunRequest, v1::RunResponse>> stream_;
};

}  // namespace

class AgentClient::Connection {
 public:
  Connection(const std::string& peer, const std::shared_ptr<grpc::Channel>& channel,
             std::unique_ptr<PrivateAgent> own)
      : process(std::move(own)), calls(peer), stub(channel) {}

  void send_missing(const v1::BuildRequest& request) {
    v1::Digests all;
    for (const v1::SourceFile& file : request.files()) all.add_digests(file.digest());
    v1::Digests missing;
    const std::scoped_lock one_at_a_time(sending_);
    Calls::Context context(calls);
    context.check(stub.FindMissing(&context, all, &missing));
    std::set<std::string> wanted(missing.digests().begin(), missing.digests().end());
    for (const v1::SourceFile& file : request.files()) {
      if (wanted.erase(file.digest()) > 0) put(file);
    }
  }

  std::unique_ptr<PrivateAgent> process;
  Calls calls;
  v1::Agent::Stub stub;

 private:
  void put(const v1::SourceFile& file) {
    const std::string bytes = os::read_file(file.path());
    Calls::Context context(calls);
    v1::PutResponse response;
    const auto writer = stub.Put(&context, &response);
    v1::BlobChunk chunk;
    chunk.set_digest(file.digest());
    for (std::size_t sent = 0; sent == 0 || sent < bytes.size(); sent += wire::kChunkBytes) {
      chunk.set_data(bytes.substr(sent, wire::kChunkBytes));
      if (!writer->Write(chunk)) break;
      chunk.clear_digest();
    }
    writer->WritesDone();
    context.check(writer->Finish());
  }

  std::mutex sending_;
};

AgentClient::AgentClient(std::unique_ptr<Connection> connection)
    : connection_(std::move(connection)) {}

AgentClient::~AgentClient() = default;

std::unique_ptr<AgentClient> AgentClient::start_private(const std::string& target,
                                                        bool lend_input) {
  // A socket pair has no name: nobody else can connect, and nothing is left behind.
  os::DescriptorPair sockets = os::make_socket_pair();
  std::unique_ptr<PrivateAgent> process;
  try {
    process = std::make_unique<PrivateAgent>(target, sockets.second, lend_input);
  } catch (const std::system_error& error) {
    throw TargetLost(error.what());
  }
  ::fcntl(sockets.first.get(), F_SETFL, O_NONBLOCK);
  return std::unique_ptr<AgentClient>(new AgentClient(
      std::make_unique<Connection>("the local agent",
                                   grpc::CreateCustomInsecureChannelFromFd(
                                       "agent", sockets.first.release(), channel_arguments()),
                                   std::move(process))));
}

std::unique_ptr<AgentClient> AgentClient::connect(const std::string& address) {
  grpc::ChannelArguments arguments = channel_arguments();
  for (const auto& [name, value] : wire::kChannelSettings) arguments.SetInt(name, value);
  return std::unique_ptr<AgentClient>(new AgentClient(std::make_unique<Connection>(
      "the agent at " + address,
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments), nullptr)));
}

bool AgentClient::is_private() const { return connection_->process != nullptr; }

v1::Description AgentClient::describe(unsigned expected_runs) {
  Calls::Context context(connection_->calls);
  v1::DescribeRequest request;
  request.set_expected_runs(expected_runs);
  v1::Description description;
  context.check(connection_->stub.Describe(&context, request, &description));
  if (description.protocol() < wire::kOldestProtocol ||
      description.oldest_protocol() > wire::kProtocol) {
    throw TargetLost(
        fmt::format("the agent is release {} and speaks protocol {} to {}; this program "
                    "speaks {} to {}. Update the older of the two",
                    description.release(), description.oldest_protocol(), description.protocol(),
                    wire::kOldestProtocol, wire::kProtocol));
  }
  return description;
}

v1::BuildResponse AgentClient::build(const v1::BuildRequest& request) {
  if (!is_private()) connection_->send_missing(request);
  Calls::Context context(connection_->calls);
  v1::BuildResponse response;
  context.check(connection_->stub.Build(&context, request, &response));
  return response;
}

std::unique_ptr<RunCall> AgentClient::run() {
  return std::make_unique<GrpcRunCall>(connection_->stub, connection_->calls);
}

void AgentClient::cancel_all() { connection_->calls.cancel_all(); }

}  // namespace sil::target
