#include "target-agent/service/grpc_server.h"

#include <fcntl.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_posix.h>

#include "common/base/bug.h"
#include "common/os/system.h"
#include "proto/sil/agent.grpc.pb.h"
#include "proto/wire/channel_settings.h"
#include "target-agent/service/local_listener.h"
#include "target-agent/service/peer_user.h"
#include "target-agent/service/refusal.h"

namespace sil::service {
namespace {

using Clock = std::chrono::steady_clock;
using grpc::ServerContext;
using grpc::Status;
using grpc::StatusCode;

// Each call in progress has one.
constexpr int kMostThreads = 1024;

Status status_of(const std::system_error& error) {
  const int code = error.code().value();
  const char* cause = code == ENOSPC || code == EDQUOT ? "its disk is full: "
                      : code == ENOMEM                 ? "it is out of memory: "
                                                       : nullptr;
  if (cause == nullptr) return {StatusCode::INTERNAL, error.what()};
  return {StatusCode::FAILED_PRECONDITION, cause + std::string(error.what())};
}

class Service final : public v1::Agent::Service {
 public:
  explicit Service(Agent& agent) : agent_(agent) {}

  Status Attend(ServerContext* context,
                grpc::ServerReaderWriter<v1::Presence, v1::Presence>* stream) override {
    return answer(context, [&](const auto& /*cancelled*/) {
      v1::Presence presence;
      stream->Write(presence);
      stream->Read(&presence);
    });
  }

  Status Describe(ServerContext* context, const v1::DescribeRequest* request,
                  v1::Description* response) override {
    return answer(context,
                  [&](const auto& cancelled) { *response = agent_.describe(*request, cancelled); });
  }

  Status Inspect(ServerContext* context, const v1::InspectRequest* request,
                 v1::Inspection* response) override {
    return answer(context,
                  [&](const auto& cancelled) { *response = agent_.inspect(*request, cancelled); });
  }

  Status FindMissing(ServerContext* context, const v1::Digests* request,
                     v1::Digests* response) override {
    return answer(context,
                  [&](const auto& /*cancelled*/) { *response = agent_.find_missing(*request); });
  }

  Status Put(ServerContext* context, grpc::ServerReader<v1::BlobChunk>* reader,
             v1::PutResponse* /*response*/) override {
    return answer(context, [&](const auto& /*cancelled*/) {
      agent_.put([&](v1::BlobChunk& chunk) { return reader->Read(&chunk); });
    });
  }

  Status Build(ServerContext* context, const v1::BuildRequest* request,
               v1::BuildResponse* response) override {
    return answer(context,
                  [&](const auto& cancelled) { *response = agent_.build(*request, cancelled); });
  }

  Status Run(ServerContext* context,
             grpc::ServerReaderWriter<v1::RunResponse, v1::RunRequest>* stream) override {
    return answer(context, [&](const auto& cancelled) {
      agent_.run(
          context->peer(), [&](v1::RunRequest& request) { return stream->Read(&request); },
          [&](const v1::RunResponse& response) { return stream->Write(response); }, cancelled);
    });
  }

  [[nodiscard]] Clock::duration idle_time() const {
    return calls_ > 0 ? Clock::duration::zero() : Clock::now() - last_call_.load();
  }

  bool take_doubt() { return doubts_device_.exchange(false); }

 private:
  using Call = std::function<void(const supervise::Cancelled&)>;

  Status answer(ServerContext* context, const Call& call) {
    ++calls_;
    Status status = attempt(call, [context] { return context->IsCancelled(); });
    last_call_ = Clock::now();
    --calls_;
    return status;
  }

  // The one place where exceptions become statuses.
  Status attempt(const Call& call, const supervise::Cancelled& cancelled) {
    try {
      call(cancelled);
      return Status::OK;
    } catch (const std::invalid_argument& error) {
      return {StatusCode::INVALID_ARGUMENT, error.what()};
    } catch (const store::NotFound& error) {
      return {StatusCode::NOT_FOUND, error.what()};
    } catch (const TooLarge& error) {
      return {StatusCode::RESOURCE_EXHAUSTED, error.what()};
    } catch (const QueueFull& error) {
      return {StatusCode::UNAVAILABLE, error.what()};
    } catch (const std::bad_alloc&) {
      return {StatusCode::FAILED_PRECONDITION, "it is out of memory" + os::under_limits()};
    } catch (const supervise::DeviceError& error) {
      if (!cancelled()) doubts_device_ = true;
      return {StatusCode::FAILED_PRECONDITION, error.what()};
    } catch (const os::UnusableCache& error) {
      return {StatusCode::FAILED_PRECONDITION, error.what()};
    } catch (const std::system_error& error) {
      return status_of(error);
    } catch (const std::exception& error) {
      return {StatusCode::INTERNAL, message_of(error)};
    }
  }

  Agent& agent_;
  std::atomic<int> calls_ = 0;
  std::atomic<Clock::time_point> last_call_ = Clock::now();
  std::atomic<bool> doubts_device_ = false;
};

std::shared_ptr<grpc::ServerCredentials> credentials_of(const os::TlsIdentity& tls) {
  grpc::SslServerCredentialsOptions options(
      GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls.authority;
  options.pem_key_cert_pairs.push_back({tls.key, tls.certificate});
  return grpc::SslServerCredentials(options);
}

std::string reason_to_refuse(bool knows_user) {
  return "without TLS the agent serves only its own user, " + os::user_name() +
         (knows_user ? ", and this connection is another user's"
                     : ", and it can't tell whose this connection is") +
         ". Start an agent of your own, or give this one --tls and its clients certificates from "
         "`pil certs`";
}

}  // namespace

struct GrpcServer::Parts {
  Parts(Agent& agent, bool crosses_network) : service(agent) {
    builder.RegisterService(&service);
    builder.SetMaxReceiveMessageSize(wire::kLargestMessage);
    builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMostThreads));
    for (const auto& [name, value] : wire::kChannelSettings)
      builder.AddChannelArgument(name, value);
    // A client on this machine may be suspended, and its end is seen without asking.
    if (crosses_network)
      builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, wire::kPingInterval);
  }

  void admit_or_refuse(os::Descriptor connection) {
    const std::optional<uid_t> user = peer_user_of(connection);
    if (user == ::geteuid())
      return grpc::AddInsecureChannelFromFd(server.get(), connection.release());
    std::optional<Refusal>& refusal = user ? of_other_users : of_unknown_users;
    if (!refusal) refusal.emplace(reason_to_refuse(user.has_value()));
    refusal->take(std::move(connection));
  }

  Service service;
  grpc::ServerBuilder builder;
  std::unique_ptr<grpc::Server> server;
  int port = 0;
  std::optional<Refusal> of_other_users;
  std::optional<Refusal> of_unknown_users;
  // Only without TLS.
  std::optional<LocalListener> listener;
};

GrpcServer::GrpcServer(Agent& agent, os::Descriptor connection, bool crosses_network)
    : parts_(std::make_unique<Parts>(agent, crosses_network)) {
  parts_->server = parts_->builder.BuildAndStart();
  ::fcntl(connection.get(), F_SETFL, O_NONBLOCK);
  grpc::AddInsecureChannelFromFd(parts_->server.get(), connection.release());
}

GrpcServer::GrpcServer(Agent& agent, const std::string& address,
                       const std::optional<os::TlsIdentity>& tls)
    : parts_(std::make_unique<Parts>(agent, true)) {
  grpc::EnableDefaultHealthCheckService(true);
  if (tls) parts_->builder.AddListeningPort(address, credentials_of(*tls), &parts_->port);
  parts_->server = parts_->builder.BuildAndStart();
  if (!parts_->server) throw std::runtime_error("cannot listen on " + address + "; is it in use?");
  if (tls) return;
  parts_->listener.emplace(address, [parts = parts_.get()](os::Descriptor connection) {
    parts->admit_or_refuse(std::move(connection));
  });
  parts_->port = parts_->listener->port();
}

GrpcServer::~GrpcServer() {
  parts_->listener.reset();
  parts_->server->Shutdown(std::chrono::system_clock::now());
}

int GrpcServer::port() const { return parts_->port; }

Clock::duration GrpcServer::idle_time() const { return parts_->service.idle_time(); }

bool GrpcServer::take_doubt() { return parts_->service.take_doubt(); }

void GrpcServer::set_serving(bool is_serving) {
  for (const char* service : {"", v1::Agent::service_full_name()}) {
    parts_->server->GetHealthCheckService()->SetServingStatus(service, is_serving);
  }
}

}  // namespace sil::service
