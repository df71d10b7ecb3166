// The driver API's modules and launches. A module's PTX is translated and compiled when it is
// loaded.
#include <dlfcn.h>
#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "common/os/files.h"
#include "common/os/process.h"
#include "common/os/system.h"
#include "common/ptx/parse.h"
#include "target-agent/emulator/api/launch.h"
#include "target-agent/emulator/checks/wording.h"
#include "target-agent/emulator/ptx/compiling.h"
#include "target-agent/emulator/ptx/translate.h"

namespace sil::emulator {
namespace {

using silpil_cpu::PtxKernel;
using silpil_cpu::PtxProgram;

constexpr auto kInvalidPtx = static_cast<cudaError_t>(218);
constexpr auto kFileNotFound = static_cast<cudaError_t>(301);
constexpr auto kNameNotFound = static_cast<cudaError_t>(500);

std::string translated(const std::string& text, const std::string& file, bool is_checked) try {
  return translation::translate({{file, ptx::parse(text)}}, {.is_checked = is_checked}) +
         "extern \"C\" const void* sil_module() { return &silpil_ptx::program; }\n";
} catch (const ptx::SyntaxError& error) {
  throw ApiError{kInvalidPtx, fmt::format("{}:{}: {}", file, error.line, error.what())};
} catch (const translation::BadPtx& mistake) {
  throw ApiError{kInvalidPtx, mistake.what()};
}

// The code stays loaded for good, since queued work may still run it.
const PtxProgram& compiled(const std::string& text) {
  const os::TemporaryFolder folder(os::scratch_folder());
  const std::string source = folder.path() / "module.cpp";
  const std::string library = folder.path() / "module.so";
  os::write_file(source, text);
  std::vector<std::string> command =
      translation::compiler_arguments(text.size(), os::installation_root() / "share/silpil/cuda");
  command.insert(command.begin(), {os::compiler_name(), "-shared", source, "-o", library});
  const os::Finished finished = os::run({command}, std::chrono::minutes(10));
  void* handle = finished.status.succeeded() ? ::dlopen(library.c_str(), RTLD_NOW) : nullptr;
  if (handle == nullptr) refuse("a module whose translation does not build: " + finished.output);
  return *reinterpret_cast<const PtxProgram* (*)()>(::dlsym(handle, "sil_module"))();
}

void load_module(Device& state, LoadedProgram** module, const char* image,
                 const std::string& file) {
  require(module != nullptr && image != nullptr);
  for (const char* mark : {"\x50\xED\x55\xBA", "\xB1\x43\x62\x46", "\177ELF"}) {
    if (std::strncmp(image, mark, 4) == 0)
      refuse("a module that is a cubin or a fatbin, and no PTX");
  }
  const bool is_checked = !state.program || state.program->description.is_checked;
  const auto code = translated(image, file, is_checked);
  const PtxProgram& program = compiled(code);
  *module = &state.modules.emplace_back(program, state);
  cite_from({program.sites.first, program.sites.count});
}

LoadedProgram& module_of(Device& state, const LoadedProgram* handle) {
  const auto found = std::ranges::find(state.modules, handle, [](auto& each) { return &each; });
  require(found != state.modules.end(), cudaErrorInvalidResourceHandle, "the module is not loaded");
  return *found;
}

// A function's handle is its kernel.
LoadedProgram& module_with(Device& state, const PtxKernel* kernel) {
  const auto found = std::ranges::find_if(state.modules, [&](const LoadedProgram& each) {
    return kernel >= each.description.kernels.begin() && kernel < each.description.kernels.end();
  });
  require(found != state.modules.end(), cudaErrorInvalidResourceHandle,
          "the function's module is not loaded");
  return *found;
}

// `extra` may hold all the arguments in one buffer.
std::vector<void*> arguments_in(void** extra, const PtxKernel& kernel) {
  constexpr std::uintptr_t kBuffer = 1;
  std::vector<void*> arguments;
  for (; *extra != nullptr; extra += 2) {
    if (reinterpret_cast<std::uintptr_t>(extra[0]) != kBuffer) continue;
    for (const silpil_cpu::PtxParameter& parameter : kernel.parameters)
      arguments.push_back(static_cast<std::byte*>(extra[1]) + parameter.offset);
  }
  return arguments;
}

}  // namespace

extern "C" {

int cuModuleLoadData(LoadedProgram** module, const char* image) {
  return api_call([&](Device& state) { load_module(state, module, image, "(a module's PTX)"); });
}

// Its options only tune the driver's compiler, or ask for its log.
int cuModuleLoadDataEx(LoadedProgram** module, const char* image) {
  return cuModuleLoadData(module, image);
}

int cuModuleLoad(LoadedProgram** module, const char* file) {
  return api_call([&](Device& state) {
    std::ostringstream text;
    require(file != nullptr && text << std::ifstream(file).rdbuf(), kFileNotFound);
    load_module(state, module, text.str().c_str(), file);
  });
}

int cuModuleUnload(const LoadedProgram* module) {
  return api_call([&](Device& state) {
    module_of(state, module);
    state.synchronize();
    state.modules.remove_if([&](const LoadedProgram& each) { return &each == module; });
  });
}

// Code may ask for a name to see whether it is there, so a miss fails no test by itself.
int cuModuleGetFunction(const PtxKernel** kernel, const LoadedProgram* module, const char* name) {
  bool is_found = false;
  const cudaError_t status = api_call([&](Device& state) {
    require(kernel != nullptr && name != nullptr);
    const auto kernels = module_of(state, module).description.kernels;
    *kernel = std::ranges::find(kernels, std::string_view(name), &PtxKernel::symbol);
    is_found = *kernel != kernels.end();
  });
  return status == cudaSuccess && !is_found ? kNameNotFound : status;
}

int cuModuleGetGlobal_v2(void** start, std::size_t* bytes, const LoadedProgram* module,
                         const char* name) {
  std::span<std::byte> variable;
  const cudaError_t status = api_call([&](Device& state) {
    require(name != nullptr);
    variable = module_of(state, module).find_variable(0, name);
    if (start != nullptr) *start = variable.data();
    if (bytes != nullptr) *bytes = variable.size();
  });
  return status == cudaSuccess && variable.data() == nullptr ? kNameNotFound : status;
}

int cuFuncSetAttribute(const PtxKernel* kernel, int attribute, int value) {
  constexpr int kMostDynamicShared = 8;
  return api_call([&](Device& state) {
    const std::size_t fixed = module_with(state, kernel).shared_bytes_of(*kernel);
    if (attribute != kMostDynamicShared) return;
    require(value >= 0 && fixed + value <= state.gpu().shared_bytes_of_block);
    state.dynamic_shared_limits[kernel] = value;
  });
}

int cuLaunchKernel(const PtxKernel* kernel, unsigned columns, unsigned rows, unsigned layers,
                   unsigned width, unsigned height, unsigned depth, unsigned shared_bytes,
                   cudaStream_t stream, void** arguments, void** extra) {
  LoadedProgram* module = nullptr;
  const cudaError_t status = api_call([&](Device& state) { module = &module_with(state, kernel); });
  if (status != cudaSuccess) return status;
  std::vector<void*> unpacked;
  if (arguments == nullptr && extra != nullptr)
    arguments = (unpacked = arguments_in(extra, *kernel)).data();
  const silpil_cpu::Launch launch({columns, rows, layers}, {width, height, depth}, shared_bytes,
                                  stream);
  return launch_translated(*module, *kernel, kernel, *take_open_launch(), arguments);
}
}

}  // namespace sil::emulator
