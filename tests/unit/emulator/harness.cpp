#include "tests/unit/emulator/harness.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/os/process.h"
#include "common/os/shared_arena.h"
#include "target-agent/emulator/toolchain/cpu_toolchain.h"
#include "target-agent/worker/channel.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {

std::string run_tool(const std::vector<std::string>& arguments) {
  const os::Finished finished = os::run({arguments}, std::chrono::minutes(5));
  if (!finished.status.succeeded()) throw build::BuildFailure(finished.output);
  return finished.output;
}

v1::WorkerReply receive(int channel) {
  worker::FrameLength length = 0;
  if (!os::read_exactly(channel, &length, sizeof length))
    throw std::runtime_error("the worker is gone");
  std::string bytes(length, '\0');
  v1::WorkerReply reply;
  if (!os::read_exactly(channel, bytes.data(), length) || !reply.ParseFromString(bytes))
    throw std::runtime_error("the worker's reply is broken");
  return reply;
}

v1::WorkerReply ask(int channel, const v1::WorkerRequest& request) {
  os::write_all(channel, worker::frame(request));
  return receive(channel);
}

}  // namespace

EmulatedProgram::EmulatedProgram(const std::filesystem::path& source,
                                 std::vector<std::string> functions,
                                 const std::vector<std::string>& flags)
    : functions_(std::move(functions)) {
  std::string glue = fmt::format("#include \"{}\"\n#include <silpil/export.h>\n", source.string());
  for (std::size_t i = 0; i < functions_.size(); ++i) {
    glue += fmt::format(
        "SIL_EXPORT const sil_module::Function sil_function_{0}[4] = "
        "{{sil_module::Exported<decltype(&{1}), &{1}>::get()}};\n",
        i, functions_[i]);
  }
  os::write_file(folder_.path() / "glue.cu", glue);
  const std::filesystem::path data = installation() / "share/silpil";
  emulator::make_toolchain({[] { return "g++"; }, data / "cuda"})
      ->build({.folder = folder_.path(),
               .output = folder_.path() / "build.so",
               .units = {{folder_.path() / "glue.cu", true}},
               .preprocessor_arguments = {"-I", data / "include"},
               .stand_ins = data / "include/matlab",
               .flags = flags,
               .run = run_tool});
}

v1::RunResult EmulatedProgram::run(const std::string& function, v1::Run::Schedule schedule) const {
  const os::SharedArena memory(4096);
  auto [ours, theirs] = os::make_socket_pair();
  const os::Process process({{installation() / "libexec/silpil/sil-worker-cpu"}},
                            {{1, 2}, {2, 2}, {worker::kChannelDescriptor, theirs.get()}});
  theirs = {};
  receive(ours.get());

  v1::WorkerRequest request;
  request.mutable_load()->set_path(folder_.path() / "build.so");
  request.mutable_load()->set_memory_path(memory.path());
  request.mutable_load()->mutable_selection()->set_function(
      std::find(functions_.begin(), functions_.end(), function) - functions_.begin());
  const v1::Loaded loaded = ask(ours.get(), request).loaded();
  if (!loaded.faults().empty()) throw std::runtime_error(loaded.faults(0).message());

  v1::Run& run = *request.mutable_run()->add_cases()->add_runs();
  run.set_poison(0xa5);
  run.set_schedule(schedule);
  return ask(ours.get(), request).result();
}

}  // namespace sil::testing
