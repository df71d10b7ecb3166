// NVRTC. The toolkit's own library does the work, but what it gives as a cubin is the PTX, which is
// all that the CPU target can load.
#include <vector>

#include "target-agent/emulator/libraries/library_call.h"
#include "target-agent/emulator/libraries/toolkit_library.h"

namespace sil::emulator {
namespace {

const ToolkitLibrary& nvrtc() {
  static const ToolkitLibrary& library = *new ToolkitLibrary("libnvrtc.so", "libnvrtc.so");
  return library;
}

}  // namespace

// Its functions take at most six words, each an integer or a pointer.
#define SIL_NVRTC(name, real)                                                              \
  extern "C" int nvrtc##name(Handle a, Handle b, Handle c, Handle d, Handle e, Handle f) { \
    return nvrtc().call("nvrtc" #real, a, b, c, d, e, f);                                  \
  }
#define SIL_NVRTC_AS_IT_IS(name) SIL_NVRTC(name, name)
SIL_NVRTC_AS_IT_IS(Version)
SIL_NVRTC_AS_IT_IS(CreateProgram)
SIL_NVRTC_AS_IT_IS(DestroyProgram)
SIL_NVRTC_AS_IT_IS(AddNameExpression)
SIL_NVRTC_AS_IT_IS(GetLoweredName)
SIL_NVRTC_AS_IT_IS(GetProgramLogSize)
SIL_NVRTC_AS_IT_IS(GetProgramLog)
SIL_NVRTC_AS_IT_IS(GetPTXSize)
SIL_NVRTC_AS_IT_IS(GetPTX)
SIL_NVRTC(GetCUBINSize, GetPTXSize)
SIL_NVRTC(GetCUBIN, GetPTX)

extern "C" const char* nvrtcGetErrorString(int status) {
  return nvrtc().call<const char*>(__func__, status);
}

// Findings need the lines.
extern "C" int nvrtcCompileProgram(Handle program, int count, const char* const* given) {
  std::vector<const char*> options(given, given + count);
  const auto asks_for_lines = [](std::string_view option) {
    return option == "-lineinfo" || option == "--generate-line-info" || option == "-G" ||
           option == "--device-debug";
  };
  if (std::ranges::none_of(options, asks_for_lines)) options.push_back("-lineinfo");
  return nvrtc().call(__func__, program, static_cast<int>(options.size()), options.data());
}

}  // namespace sil::emulator
