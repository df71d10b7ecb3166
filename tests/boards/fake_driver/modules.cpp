// Modules, and with FAKE_CUDA_EXECUTOR the running of their PTX.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <vector>

#include "tests/boards/executor/exit_codes.h"
#include "tests/boards/fake_driver/fake.h"

namespace fake {

struct Module {
  struct Variable {
    Address start;
    std::size_t bytes;
  };

  // Empty without an executor.
  std::string ptx;
  // Where the PTX lies, once it is built.
  std::string file;
  // The sizes of each kernel's parameters.
  std::map<std::string, std::vector<std::size_t>> kernels;
  std::map<std::string, Variable> variables;
};

namespace {

constexpr int kInvalidImage = 200;
constexpr int kNotFound = 500;

// Returns the status of the process.
int execute(const std::string& arguments) {
  // NOLINTNEXTLINE(bugprone-command-processor): the words are our tests' own.
  return std::system(("exec \"$FAKE_CUDA_EXECUTOR\" " + arguments).c_str());
}

bool has_ended_with(int status, int code) {
  return WIFEXITED(status) && WEXITSTATUS(status) == code;
}

// Most modules never run, so this waits until one is needed.
void build(Module& module) {
  if (!module.file.empty()) return;
  module.file = std::string(std::getenv("FAKE_CUDA_FOLDER")) + "/" + std::to_string(::getpid()) +
                "-" + std::to_string(reinterpret_cast<Address>(&module)) + ".ptx";
  std::ofstream(module.file) << module.ptx;
  if (!has_ended_with(execute("build '" + module.file + "'"), kExecuted)) std::abort();
  std::ifstream list(module.file + ".txt");
  for (std::string kind, name, rest; list >> kind >> name && std::getline(list, rest);) {
    if (kind == "kernel") {
      std::istringstream sizes(rest);
      std::vector<std::size_t>& parameters = module.kernels[name];
      for (std::size_t bytes = 0; sizes >> bytes;) parameters.push_back(bytes);
      continue;
    }
    Module::Variable& variable = module.variables[name];
    cuMemAlloc_v2(&variable.start, variable.bytes = rest.size() / 2);
    for (std::size_t i = 0; i < variable.bytes; ++i)
      reach(variable.start, variable.bytes)[i] =
          static_cast<std::byte>(std::stoi(rest.substr(1 + 2 * i, 2), nullptr, 16));
  }
}

// An uncompressed fatbin has its size in its header, and its PTX as text.
std::string ptx_in_fatbin(const char* image) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, image + 8, sizeof bytes);
  const std::string_view all(image + 16, bytes);
  const std::size_t start = all.find("\n.version ");
  if (start == all.npos) return "";
  return std::string(all.substr(start, all.find('\0', start) - start));
}

}  // namespace

bool has_executor() { return std::getenv("FAKE_CUDA_EXECUTOR") != nullptr; }

std::function<void()> executed_kernel(const Kernel& kernel, const Shape& shape, void** arguments) {
  Module& module = *kernel.module;
  build(module);
  std::ostringstream head;
  head << "launch '" << module.file << "' '" << kernel.name << "'";
  for (const unsigned size : shape) head << ' ' << size;
  std::ostringstream rest;
  for (const auto& [name, variable] : module.variables)
    rest << " variable '" << name << "' " << variable.start;
  for (const std::size_t bytes : module.kernels.at(kernel.name)) {
    rest << " argument " << std::hex;
    const auto* value = static_cast<const unsigned char*>(*arguments++);
    for (std::size_t i = 0; i < bytes; ++i) rest << value[i] / 16 << value[i] % 16;
  }
  return [first = head.str(), second = rest.str()] {
    const int status =
        execute(first + " " + std::to_string(shared_poison()) + second + list_usable_memory());
    if (WIFSIGNALED(status)) throw Fault{setting("FAKE_CUDA_FAULT", 700)};
    if (has_ended_with(status, kKernelFailed)) throw Fault{719};
    if (!has_ended_with(status, kExecuted)) std::abort();
  };
}

}  // namespace fake

using namespace fake;

extern "C" {

// Without an executor it takes PTX, but no cubin or fatbin, so that no real build can seem to have
// run. With one, it takes what has PTX.
int cuModuleLoadData(Module** module, const char* image) {
  constexpr int kPtxTooNew = 222;
  if (std::strncmp(image, ".version 9", 10) == 0 && setting("FAKE_CUDA_VERSION", 99000) < 13000)
    return kPtxTooNew;
  const bool is_fatbin = std::strncmp(image, "\x50\xED\x55\xBA", 4) == 0;
  if (std::strncmp(image + 1, "ELF", 3) == 0 || (is_fatbin && !has_executor()))
    return kInvalidImage;
  const std::string ptx = is_fatbin ? ptx_in_fatbin(image) : image;
  if (ptx.empty()) return kInvalidImage;
  *module = new Module{has_executor() ? ptx : ""};
  return 0;
}

int cuModuleGetFunction(Kernel** kernel, Module* module, const char* name) {
  if (has_executor() && module->ptx.find(std::string(".entry ") + name + "(") == std::string::npos)
    return kNotFound;
  *kernel = new Kernel{name, module};
  return 0;
}

int cuModuleGetGlobal_v2(Address* start, std::size_t* bytes, Module* module, const char* name) {
  if (!has_executor()) return 0;
  build(*module);
  const auto found = module->variables.find(name);
  if (found == module->variables.end()) return kNotFound;
  *start = found->second.start;
  *bytes = found->second.bytes;
  return 0;
}
}
