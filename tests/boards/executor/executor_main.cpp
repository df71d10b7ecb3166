// The CPU target's executor of PTX as a program, for the stand-in driver. It has no detectors, so
// whatever is found, the GPU worker has found.
//
//   build PTX       makes PTX.so, and lists its kernels and variables in PTX.txt
//   launch PTX ...  runs one kernel on the stand-in's memory; see fake_driver/modules.cpp
#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cstring>
#include <deque>
#include <iostream>
#include <sstream>

#include "common/os/files.h"
#include "common/os/process.h"
#include "proto/wire/poison.h"
#include "target-agent/emulator/api/launch.h"
#include "target-agent/emulator/toolchain/cpu_toolchain.h"
#include "tests/boards/executor/exit_codes.h"

namespace sil::emulator {
namespace {

using silpil_cpu::PtxVariable;

const silpil_cpu::PtxProgram& load(const std::string& ptx) {
  if (::dlopen((ptx + ".so").c_str(), RTLD_NOW) == nullptr) throw std::runtime_error(::dlerror());
  return device().program.value().description;
}

// A GPU's warps run side by side, so here each lets the others catch up before it looks at what
// they do. And a process makes only one launch.
void imitate_gpu(const std::string& ptx) {
  std::string text = os::read_file(ptx);
  // So many sleeps in a row make the scheduler take a thread as waiting.
  const std::vector<std::string> sleeps(17, "nanosleep.u32 0;");
  boost::algorithm::replace_all(text, "\nld.volatile",
                                fmt::format("\n{} ld.volatile", fmt::join(sleeps, " ")));
  boost::algorithm::replace_all(text, "%gridid", "0");
  os::write_file(ptx, text);
}

void build_and_list(const std::string& ptx) {
  imitate_gpu(ptx);
  const os::TemporaryFolder folder;
  const auto run_tool = [](const std::vector<std::string>& arguments) {
    const os::Finished finished = os::run({arguments}, std::chrono::minutes(5));
    if (!finished.status.succeeded()) throw std::runtime_error(finished.output);
    return finished.output;
  };
  make_ptx_toolchain({[] { return "g++"; }, os::installation_root() / "share/silpil/cuda"})
      ->build({.is_checked = false,
               .folder = folder.path(),
               .output = ptx + ".so",
               .prebuilt = {ptx},
               .run = run_tool});
  const silpil_cpu::PtxProgram& program = load(ptx);
  std::string list;
  for (const silpil_cpu::PtxKernel& kernel : program.kernels) {
    list += fmt::format("kernel {}", kernel.symbol);
    for (const silpil_cpu::PtxParameter& parameter : kernel.parameters)
      list += fmt::format(" {}", parameter.bytes);
    list += '\n';
  }
  for (const PtxVariable& variable : program.variables) {
    if (variable.space < PtxVariable::kGlobal || *variable.symbol == '\0') continue;
    const std::span<std::byte> bytes = device().program->find_variable(0, variable.symbol);
    list += fmt::format(
        "variable {} {}\n", variable.symbol,
        boost::algorithm::hex(std::string(reinterpret_cast<char*>(bytes.data()), bytes.size())));
  }
  os::write_file(ptx + ".txt", list);
}

void place_variable(const silpil_cpu::PtxProgram& program, const std::string& name,
                    silpil_cpu::Address address) {
  for (const PtxVariable& variable : program.variables) {
    if (variable.symbol == name) program.addresses[&variable - program.variables.first] = address;
  }
}

int launch(const std::string& ptx, std::istream& words) {
  const silpil_cpu::PtxProgram& program = load(ptx);
  std::string name;
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  unsigned shared_poison = 0;
  words >> name >> grid.x >> grid.y >> grid.z >> block.x >> block.y >> block.z >> shared_bytes >>
      shared_poison;
  // That function is its own inverse.
  device().run.set_poison(wire::leftover_poison(shared_poison));
  device().grants_all_shared_memory = true;
  std::deque<std::string> values;
  std::vector<void*> arguments;
  for (std::string kind, text; words >> kind >> text;) {
    silpil_cpu::Address address = 0;
    if (kind == "argument") {
      arguments.push_back(values.emplace_back(boost::algorithm::unhex(text)).data());
    } else if (words >> address; kind == "variable") {
      place_variable(program, text, address);
    } else if (std::size_t bytes = 0, offset = 0;
               !(words >> bytes >> offset) ||
               ::mmap(reinterpret_cast<void*>(address), bytes, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_FIXED, std::stoi(text),
                      static_cast<off_t>(offset)) == MAP_FAILED) {
      throw std::runtime_error("cannot map the device's memory");
    }
  }
  const auto* kernel = std::ranges::find(program.kernels, name, &silpil_cpu::PtxKernel::symbol);
  const silpil_cpu::Launch shape(grid, block, shared_bytes);
  silpil_cpu::launch_ptx(*kernel, arguments.data());
  return cudaDeviceSynchronize() == cudaSuccess && device().faults.empty() ? fake::kExecuted
                                                                           : fake::kKernelFailed;
}

}  // namespace
}  // namespace sil::emulator

int main(int count, char** arguments) try {
  if (count < 3) return 2;
  if (std::strcmp(arguments[1], "build") == 0) {
    sil::emulator::build_and_list(arguments[2]);
    return fake::kExecuted;
  }
  std::istringstream words(fmt::format("{}", fmt::join(arguments + 3, arguments + count, " ")));
  return sil::emulator::launch(arguments[2], words);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
