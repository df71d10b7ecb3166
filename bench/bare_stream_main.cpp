// The peer of a board's link: one gRPC stream between two processes over loopback TCP, in the same
// pieces, with nothing done to them. usage: bare-stream MEBIBYTES. Prints the seconds that they
// take.
#include <grpcpp/grpcpp.h>
#include <sys/wait.h>

#include <csignal>
#include <iostream>

#include "common/os/descriptor.h"
#include "proto/sil/agent.grpc.pb.h"
#include "proto/wire/arguments.h"
#include "proto/wire/channel_settings.h"

namespace sil {
namespace {

class Sink final : public v1::Agent::Service {
  grpc::Status Run(grpc::ServerContext* /*context*/,
                   grpc::ServerReaderWriter<v1::RunResponse, v1::RunRequest>* stream) override {
    for (v1::RunRequest request; stream->Read(&request);) {
    }
    return grpc::Status::OK;
  }
};

void serve(int tell_port) {
  Sink sink;
  int port = 0;
  grpc::ServerBuilder builder;
  for (const auto& [name, value] : wire::kChannelSettings) builder.AddChannelArgument(name, value);
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  const auto server = builder.RegisterService(&sink).BuildAndStart();
  os::write_all(tell_port, {reinterpret_cast<const char*>(&port), sizeof port});
  server->Wait();
}

bool send(v1::Agent::Stub& stub, int pieces) {
  grpc::ClientContext context;
  const auto stream = stub.Run(&context);
  v1::RunRequest request;
  request.set_data(std::string(wire::kChunkBytes, 'x'));
  for (int i = 0; i < pieces; ++i) stream->Write(request);
  stream->WritesDone();
  return stream->Finish().ok();
}

bool measure(int port, int pieces) {
  grpc::ChannelArguments arguments;
  for (const auto& [name, value] : wire::kChannelSettings) arguments.SetInt(name, value);
  v1::Agent::Stub stub(grpc::CreateCustomChannel("127.0.0.1:" + std::to_string(port),
                                                 grpc::InsecureChannelCredentials(), arguments));
  if (!send(stub, 1)) return false;
  const auto start = std::chrono::steady_clock::now();
  if (!send(stub, pieces)) return false;
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << '\n';
  return true;
}

}  // namespace
}  // namespace sil

int main(int count, char** arguments) try {
  if (count != 2) return 2;
  const int pieces = std::stoi(arguments[1]);
  sil::os::DescriptorPair pipe = sil::os::make_pipe();
  const pid_t server = ::fork();
  if (server < 0) return 1;
  if (server == 0) {
    sil::serve(pipe.second.get());
    return 0;
  }
  pipe.second = {};
  int port = 0;
  const bool has_worked =
      sil::os::read_exactly(pipe.first.get(), &port, sizeof port) && sil::measure(port, pieces);
  ::kill(server, SIGKILL);
  ::waitpid(server, nullptr, 0);
  return has_worked ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
