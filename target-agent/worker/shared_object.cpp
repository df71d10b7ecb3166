#include "target-agent/worker/shared_object.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <array>
#include <boost/core/demangle.hpp>
#include <fstream>

#include "common/os/descriptor.h"
#include "common/os/files.h"
#include "proto/wire/bundle.h"

namespace sil::worker {
namespace {

void copy_parameter(const sil_module::Parameter& from, v1::Parameter& to) {
  to.set_passing(static_cast<v1::Parameter::Passing>(from.passing));
  to.set_kind(static_cast<v1::Parameter::Kind>(from.kind));
  to.set_scalar(static_cast<v1::Scalar>(from.scalar));
  to.set_lanes(from.lanes);
  to.set_bytes(from.bytes);
  to.set_record(from.record);
}

[[noreturn]] void refuse(const std::string& message) {
  throw FaultError(wire::make_fault(v1::Fault::BUILD_ERROR, message));
}

std::string loader_error() {
  const std::string error = ::dlerror();
  constexpr std::string_view kUndefined = "undefined symbol: ";
  const std::size_t at = error.find(kUndefined);
  if (at == std::string::npos) return "cannot load the build: " + error;
  return fmt::format("undefined reference to `{}`; is a source file or a library missing?",
                     boost::core::demangle(error.c_str() + at + kUndefined.size()));
}

void* open_fresh(const std::string& path) {
  std::string name = path;
  // The loader shares one instance for each file, so a second one must come from a copy. Its
  // descriptor stays open, or a later copy would get the same name.
  if (::dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr) {
    const int copy = ::memfd_create("silpil-build", MFD_CLOEXEC);
    if (!os::write_all(copy, os::read_file(path))) os::throw_errno("cannot copy " + path);
    name = fmt::format("/proc/self/fd/{}", copy);
  }
  void* handle = ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) refuse(loader_error());
  return handle;
}

// The libraries are loaded first, so that the loader knows each by the name that it gives itself.
void* open_bundle(const v1::Bundle& bundle) {
  const os::TemporaryFolder folder(os::scratch_folder());
  std::vector<std::string> waiting;
  for (const v1::Bundle::File& library : bundle.libraries()) {
    waiting.push_back(folder.path() / std::filesystem::path(library.name()).filename());
    os::write_file(waiting.back(), library.contents());
  }
  // One may need another. The main object has the search path for those that are left.
  const auto loads = [](const std::string& path) {
    return ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr;
  };
  while (std::erase_if(waiting, loads) > 0) continue;
  os::write_file(folder.path() / "silpil-build", bundle.main());
  return open_fresh(folder.path() / "silpil-build");
}

void* open_build(const std::string& path, bool& has_libraries) {
  std::string start(wire::kBundleMark.size(), '\0');
  std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  const auto bundle =
      start == wire::kBundleMark ? wire::bundle_in(os::read_file(path)) : std::nullopt;
  has_libraries = bundle.has_value();
  return bundle ? open_bundle(*bundle) : open_fresh(path);
}

void call_without_arguments(const sil_module::Function* function) {
  if (function == nullptr) return;
  std::vector<std::byte> result(function->signature.result.bytes);
  function->call(nullptr, result.data(), nullptr);
}

}  // namespace

v1::Signature signature_of(const sil_module::Signature& signature, v1::Variant variant) {
  v1::Signature message;
  message.set_variant(variant);
  copy_parameter(signature.result, *message.mutable_result());
  for (unsigned i = 0; i < signature.count; ++i) {
    copy_parameter(signature.parameters[i], *message.add_parameters());
  }
  return message;
}

v1::Symbol symbol_of(const sil_module::Signature& signature) {
  v1::Symbol symbol;
  copy_parameter(signature.result, *symbol.mutable_type());
  symbol.set_bytes(signature.parameters[0].bytes);
  return symbol;
}

SharedObject::SharedObject(const v1::Load& request)
    : handle_(open_build(request.path(), has_libraries_)) {
  const auto numbered = [&](unsigned index) {
    const void* found = symbol(fmt::format("sil_function_{}", index));
    if (found == nullptr) refuse(fmt::format("the build has no function {}", index));
    return static_cast<const sil_module::Function*>(found);
  };
  const auto procedure = [&](unsigned index, const char* key) {
    const sil_module::Function* found = numbered(index);
    if (found->signature.count != 0) refuse(fmt::format("`{}` must take no arguments", key));
    return found;
  };
  variants_ = numbered(request.selection().function());
  for (const unsigned index : request.selection().symbols()) variables_.push_back(numbered(index));
  for (const unsigned index : request.selection().init()) init_ = procedure(index, "init");
  for (const unsigned index : request.selection().terminate()) {
    terminate_ = procedure(index, "terminate");
  }
}

v1::Loaded SharedObject::signatures() const {
  v1::Loaded loaded;
  for (unsigned i = 0; i < sil_module::kVariants; ++i) {
    if (variants_[i].call == nullptr) continue;
    *loaded.add_signatures() = signature_of(variants_[i].signature, static_cast<v1::Variant>(i));
  }
  for (const sil_module::Function* variable : variables_) {
    *loaded.add_symbols() = symbol_of(variable->signature);
  }
  loaded.set_runs_once(symbol("sil_runs_once") != nullptr);
  loaded.set_spends_worker(has_libraries_ || loaded.runs_once());
  loaded.set_has_libraries(has_libraries_);
  return loaded;
}

void* SharedObject::locate(std::size_t variable, const Operand& operand) const {
  void* address = nullptr;
  variables_.at(variable)->call(nullptr, static_cast<void*>(&address), nullptr);
  if (address == nullptr) {
    refuse(operand.argument.name() + " is not a __constant__ or __device__ variable");
  }
  return address;
}

const sil_module::Function& SharedObject::function(v1::Variant variant) const {
  if (!v1::Variant_IsValid(variant) || variants_[variant].call == nullptr) {
    refuse("the function has no such variant");
  }
  return variants_[variant];
}

void SharedObject::call_init() const { call_without_arguments(init_); }

void SharedObject::call_terminate() const { call_without_arguments(terminate_); }

void* SharedObject::symbol(const std::string& name) const { return ::dlsym(handle_, name.c_str()); }

}  // namespace sil::worker
