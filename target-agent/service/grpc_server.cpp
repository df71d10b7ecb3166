#include "target-agent/service/grpc_server.h"

#include <fcntl.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_posix.h>

#include "proto/sil/agent.grpc.pb.h"
#include "proto/wire/channel_settings.h"

namespace sil::service {
namespace {

using grpc::ServerContext;
using grpc::Status;
using grpc::StatusCode;

// The one place where exceptions become statuses.
Status answer(const std::function<void()>& call) {
  try {
    call();
    return Status::OK;
  } catch (const std::invalid_argument& error) {
    return {StatusCode::INVALID_ARGUMENT, error.what()};
  } catch (const store::NotFound& error) {
    return {StatusCode::NOT_FOUND, error.what()};
  } catch (const std::bad_alloc&) {
    return {StatusCode::RESOURCE_EXHAUSTED, "the arrays don't fit in the target's memory"};
  } catch (const supervise::DeviceError& error) {
    return {StatusCode::FAILED_PRECONDITION, error.what()};
  } catch (const std::exception& error) {
    return {StatusCode::INTERNAL, error.what()};
  }
}

supervise::Cancelled cancellation_of(ServerContext* context) {
  return [context] { return context->IsCancelled(); };
}

class Service final : public v1::Agent::Service {
 public:
  explicit Service(Agent& agent) : agent_(agent) {}

  Status Describe(ServerContext* context, const v1::DescribeRequest* request,
                  v1::Description* response) override {
    return answer([&] { *response = agent_.describe(*request, cancellation_of(context)); });
  }

  Status FindMissing(ServerContext* /*context*/, const v1::Digests* request,
                     v1::Digests* response) override {
    return answer([&] { *response = agent_.find_missing(*request); });
  }

  Status Put(ServerContext* /*context*/, grpc::ServerReader<v1::BlobChunk>* reader,
             v1::PutResponse* /*response*/) override {
    return answer([&] { agent_.put([&](v1::BlobChunk& chunk) { return reader->Read(&chunk); }); });
  }

  Status Build(ServerContext* context, const v1::BuildRequest* request,
               v1::BuildResponse* response) override {
    return answer([&] { *response = agent_.build(*request, cancellation_of(context)); });
  }

  Status Run(ServerContext* context,
             grpc::ServerReaderWriter<v1::RunResponse, v1::RunRequest>* stream) override {
    return answer([&] {
      agent_.run([&](v1::RunRequest& request) { return stream->Read(&request); },
                 [&](const v1::RunResponse& response) { return stream->Write(response); },
                 cancellation_of(context));
    });
  }

 private:
  Agent& agent_;
};

}  // namespace

struct GrpcServer::Parts {
  explicit Parts(Agent& agent) : service(agent) {
    builder.RegisterService(&service);
    builder.SetMaxReceiveMessageSize(wire::kLargestMessage);
  }

  Service service;
  grpc::ServerBuilder builder;
  std::unique_ptr<grpc::Server> server;
  int port = 0;
};

GrpcServer::GrpcServer(Agent& agent, os::Descriptor connection)
    : parts_(std::make_unique<Parts>(agent)) {
  parts_->server = parts_->builder.BuildAndStart();
  ::fcntl(connection.get(), F_SETFL, O_NONBLOCK);
  grpc::AddInsecureChannelFromFd(parts_->server.get(), connection.release());
}

GrpcServer::GrpcServer(Agent& agent, const std::string& address)
    : parts_(std::make_unique<Parts>(agent)) {
  for (const auto& [name, value] : wire::kChannelSettings) {
    parts_->builder.AddChannelArgument(name, value);
  }
  parts_->builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &parts_->port);
  parts_->server = parts_->builder.BuildAndStart();
  if (!parts_->server) throw std::runtime_error("cannot listen on " + address);
}

GrpcServer::~GrpcServer() { parts_->server->Shutdown(std::chrono::system_clock::now()); }

int GrpcServer::port() const { return parts_->port; }

}  // namespace sil::service
