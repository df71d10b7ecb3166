#pragma once

#include <dlfcn.h>

#include <string>

#include "common/os/cuda_folders.h"
#include "target-agent/emulator/device.h"

namespace sil::emulator {

// One of the toolkit's own libraries that works without a GPU.
class ToolkitLibrary {
 public:
  // "libcurand.so", and the name to try if the toolkit's folders lack that.
  ToolkitLibrary(std::string file, const char* installed) : file_(std::move(file)) {
    const std::filesystem::path found =
        os::library_in(os::CudaFolders::of_this_machine().libraries(), file_);
    handle_ = ::dlopen(found.empty() ? installed : found.c_str(), RTLD_NOW | RTLD_LOCAL);
  }

  // Refuses the call if the library or the function is missing.
  template <class Result = int, class... Arguments>
  Result call(const std::string& name, Arguments... arguments) const {
    void* function = handle_ != nullptr ? ::dlsym(handle_, name.c_str()) : nullptr;
    if (function == nullptr) refuse("`" + name + "` without the toolkit's " + file_);
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  }

 private:
  std::string file_;
  void* handle_;
};

}  // namespace sil::emulator
