#include "target-agent/service/refusal.h"

#include <grpcpp/ext/health_check_service_server_builder_option.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_posix.h>

namespace sil::service {
namespace {

constexpr int kMillisecondsKept = 5000;

class RefusedCall final : public grpc::ServerGenericBidiReactor {
 public:
  explicit RefusedCall(const std::string& reason) { Finish({grpc::PERMISSION_DENIED, reason}); }
  void OnDone() override { delete this; }
};

}  // namespace

class Refusal::Parts final : public grpc::CallbackGenericService {
 public:
  explicit Parts(std::string reason) : reason_(std::move(reason)) {}

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* /*context*/) override {
    return new RefusedCall(reason_);
  }

  std::unique_ptr<grpc::Server> server;

 private:
  std::string reason_;
};

Refusal::Refusal(std::string reason) : parts_(std::make_unique<Parts>(std::move(reason))) {
  grpc::ServerBuilder builder;
  builder.RegisterCallbackGenericService(parts_.get());
  builder.SetOption(std::make_unique<grpc::HealthCheckServiceServerBuilderOption>(nullptr));
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, kMillisecondsKept);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_GRACE_MS, kMillisecondsKept);
  parts_->server = builder.BuildAndStart();
}

Refusal::~Refusal() { parts_->server->Shutdown(std::chrono::system_clock::now()); }

void Refusal::take(os::Descriptor connection) {
  grpc::AddInsecureChannelFromFd(parts_->server.get(), connection.release());
}

}  // namespace sil::service
