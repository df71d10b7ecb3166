#include "target-agent/emulator/checks/source_lines.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <unistd.h>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>
#include <system_error>

#include "common/os/process.h"

namespace sil::emulator {
namespace {

struct Line {
  std::string file;
  unsigned number = 0;
};

bool is_library_header(const std::string& file) {
  for (const char* folder : {"/share/silpil/cuda/", "/emulator/include/", "/include/c++/"}) {
    if (file.find(folder) != std::string::npos) return true;
  }
  return file.starts_with("/usr/include/");
}

// One "file:line" for each inlined call, innermost first.
std::string inlined_calls(const void* code) {
  Dl_info object{};
  if (::dladdr(code, &object) == 0) return {};
  std::string path = object.dli_fname;
  constexpr std::string_view kSelf = "/proc/self";
  if (path.starts_with(kSelf)) path.replace(0, kSelf.size(), fmt::format("/proc/{}", ::getpid()));
  const auto call = static_cast<const char*>(code) - static_cast<const char*>(object.dli_fbase) - 1;
  try {
    return os::run({{"addr2line", "-i", "-e", path, fmt::format("{:#x}", call)}},
                   std::chrono::seconds(5))
        .output;
  } catch (const std::system_error&) {
    return {};  // The fault stands without its line.
  }
}

Line look_up(const void* code) {
  std::istringstream calls(inlined_calls(code));
  for (std::string call; std::getline(calls, call);) {
    const std::size_t colon = call.rfind(':');
    if (colon == std::string::npos) continue;
    Line line{call.substr(0, colon),
              static_cast<unsigned>(std::strtoul(call.c_str() + colon + 1, nullptr, 10))};
    if (line.number != 0 && !is_library_header(line.file)) return line;
  }
  return {};
}

}  // namespace

silpil_cpu::Site source_line_of(const void* code) {
  // Builds are never unloaded, so an address keeps its meaning.
  static auto& known = *new std::map<const void*, Line>;
  const auto [entry, is_new] = known.try_emplace(code);
  Line& line = entry->second;
  if (is_new) line = look_up(code);
  return {line.number == 0 ? nullptr : line.file.c_str(), line.number};
}

}  // namespace sil::emulator
