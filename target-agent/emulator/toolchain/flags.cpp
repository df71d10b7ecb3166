#include "target-agent/emulator/toolchain/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <optional>
#include <string_view>

#include "target-agent/build/toolchain.h"

namespace sil::emulator {
namespace {

enum class Use {
  kSwitch,        // Takes no value, and changes nothing here.
  kIgnoredValue,  // Takes a value, and changes nothing here.
  kCompile,       // Each of its values is passed on after the short name.
  kLink,
  kLibrary,
  kHostCompiler,
  kLinker,
  kStandard,
  kArchitecture,
  kDefaultStream,
  kRelocatable,
};

struct Flag {
  std::string_view short_name;
  std::string_view long_name;
  Use use;
};

// nvcc's -O applies to host code alone, and device code is always optimised, so it is ignored.
constexpr Flag kFlags[] = {
    {"-D", "--define-macro", Use::kCompile},
    {"-U", "--undefine-macro", Use::kCompile},
    {"-I", "--include-path", Use::kCompile},
    {"-isystem", "--system-include", Use::kCompile},
    {"-include", "--pre-include", Use::kCompile},
    {"-L", "--library-path", Use::kLink},
    {"-l", "--library", Use::kLibrary},
    {"-Xcompiler", "--compiler-options", Use::kHostCompiler},
    {"-Xlinker", "--linker-options", Use::kLinker},
    {"-std", "--std", Use::kStandard},
    {"-arch", "--gpu-architecture", Use::kArchitecture},
    {"-gencode", "--generate-code", Use::kArchitecture},
    {"-default-stream", "--default-stream", Use::kDefaultStream},
    {"-O", "--optimize", Use::kIgnoredValue},
    {"-code", "--gpu-code", Use::kIgnoredValue},
    {"-Xptxas", "--ptxas-options", Use::kIgnoredValue},
    {"-Xnvlink", "--nvlink-options", Use::kIgnoredValue},
    {"-Xcudafe", "-Xcudafe", Use::kIgnoredValue},
    {"-Xfatbin", "-Xfatbin", Use::kIgnoredValue},
    {"-rdc", "--relocatable-device-code", Use::kRelocatable},
    {"-maxrregcount", "--maxrregcount", Use::kIgnoredValue},
    {"-ftz", "--ftz", Use::kIgnoredValue},
    {"-prec-div", "--prec-div", Use::kIgnoredValue},
    {"-prec-sqrt", "--prec-sqrt", Use::kIgnoredValue},
    {"-fmad", "--fmad", Use::kIgnoredValue},
    {"-dopt", "--dopt", Use::kIgnoredValue},
    {"-cudart", "--cudart", Use::kIgnoredValue},
    {"-ccbin", "--compiler-bindir", Use::kIgnoredValue},
    {"-t", "--threads", Use::kIgnoredValue},
    {"-Werror", "--Werror", Use::kIgnoredValue},
    {"-diag-suppress", "--diag-suppress", Use::kIgnoredValue},
    {"-diag-warn", "--diag-warn", Use::kIgnoredValue},
    {"-diag-error", "--diag-error", Use::kIgnoredValue},
    {"-use_fast_math", "--use_fast_math", Use::kSwitch},
    {"-g", "--debug", Use::kSwitch},
    {"-G", "--device-debug", Use::kSwitch},
    {"-lineinfo", "--generate-line-info", Use::kSwitch},
    {"-w", "--disable-warnings", Use::kSwitch},
    {"-m64", "--m64", Use::kSwitch},
    {"-dlto", "--dlink-time-opt", Use::kSwitch},
    {"-restrict", "--restrict", Use::kSwitch},
    {"-res-usage", "--resource-usage", Use::kSwitch},
    {"-src-in-ptx", "--source-in-ptx", Use::kSwitch},
    {"-extended-lambda", "--extended-lambda", Use::kSwitch},
    {"-expt-extended-lambda", "--expt-extended-lambda", Use::kSwitch},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", Use::kSwitch},
    {"-extra-device-vectorization", "--extra-device-vectorization", Use::kSwitch},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", Use::kSwitch},
    {"-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", Use::kSwitch},
    {"-Wno-deprecated-declarations", "--Wno-deprecated-declarations", Use::kSwitch},
};

struct Match {
  const Flag* flag;
  std::optional<std::string> value;
};

Match match(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  const std::string name = argument.substr(0, equals);
  for (const Flag& flag : kFlags) {
    if (name != flag.short_name && name != flag.long_name) continue;
    if (equals == std::string::npos) return {&flag, std::nullopt};
    return {&flag, argument.substr(equals + 1)};
  }
  for (const Flag& flag : kFlags) {
    const bool joins_value = flag.short_name.size() == 2 && flag.use != Use::kSwitch;
    if (joins_value && argument.starts_with(flag.short_name)) return {&flag, argument.substr(2)};
  }
  throw build::BuildFailure(
      fmt::format("the CPU target does not know the nvcc flag `{}`", argument));
}

std::vector<std::string> split(const std::string& list, const char* separators) {
  std::vector<std::string> parts;
  boost::split(parts, list, boost::is_any_of(separators));
  std::erase(parts, "");
  return parts;
}

// From "sm_86" or "arch=compute_86,code=sm_86"; 0 for "native" and the like.
int architecture_in(const std::string& value) {
  unsigned short number = 0;
  const std::size_t start = std::min(value.find_first_of("0123456789"), value.size());
  std::from_chars(value.data() + start, value.data() + value.size(), number);
  return number * 10;
}

bool shapes_ptx(const Flag& flag) {
  return flag.use != Use::kArchitecture && flag.use != Use::kRelocatable &&
         flag.use != Use::kLink && flag.use != Use::kLinker && flag.use != Use::kLibrary &&
         flag.short_name != "-code" && flag.short_name != "-dlto";
}

// The newest that the flags name counts. `--like` adds an `-arch` that replaces the earlier ones.
class Architectures {
 public:
  void add(const std::string& value, bool is_single) {
    const int named = architecture_in(value);
    const bool is_jetsons = jetson_with(named / 10) != nullptr;
    if (is_jetsons && is_single) *this = {};
    are_jetsons_ &= is_jetsons;
    if (named <= newest_) return;
    newest_ = named;
    suffix_ = value.ends_with('a') ? "a" : "";
  }

  void apply_to(HostFlags& host) const {
    if (newest_ == 0) return;
    host.architecture = newest_;
    host.architecture_suffix = suffix_;
    if (!are_jetsons_) return;
    host.jetson = jetson_with(newest_ / 10);
    if (std::ranges::count(host.compile, "-fsigned-char") > 0) return;
    host.compile.emplace_back("-funsigned-char");
    host.for_nvcc.insert(host.for_nvcc.end(), build::kUnsignedCharFlags.begin(),
                         build::kUnsignedCharFlags.end());
  }

 private:
  int newest_ = 0;
  std::string suffix_;
  bool are_jetsons_ = true;
};

}  // namespace

HostFlags translate_flags(const std::vector<std::string>& nvcc_flags) {
  HostFlags host;
  Architectures architectures;
  for (std::size_t at = 0; at < nvcc_flags.size(); ++at) {
    auto [flag, value] = match(nvcc_flags[at]);
    const bool is_passed_on = shapes_ptx(*flag);
    if (is_passed_on) host.for_nvcc.push_back(nvcc_flags[at]);
    if (flag->use == Use::kSwitch) continue;
    if (!value && at + 1 == nvcc_flags.size()) {
      throw build::BuildFailure(fmt::format("the flag `{}` needs a value", nvcc_flags[at]));
    }
    if (!value) {
      value = nvcc_flags[++at];
      if (is_passed_on) host.for_nvcc.push_back(*value);
    }
    if (flag->use == Use::kArchitecture) architectures.add(*value, flag->short_name == "-arch");
    if (flag->use == Use::kDefaultStream)
      host.has_default_stream_per_thread = *value == "per-thread";
    if (flag->short_name == "-fmad") host.may_fuse = *value != "false";
    if (flag->use == Use::kRelocatable) host.is_relocatable = *value == "true";
    if (flag->use == Use::kStandard) {
      if (*value != "c++11" && *value != "c++14" && *value != "c++17" && *value != "c++20") {
        throw build::BuildFailure(
            fmt::format("`-std={}` is none of c++11, c++14, c++17, c++20", *value));
      }
      // Our headers need C++14.
      host.standard = std::max<std::string>(value->substr(3), "14");
    }
    const std::string name(flag->short_name);
    for (const std::string& part : split(*value, flag->use == Use::kHostCompiler ? ", " : ",")) {
      switch (flag->use) {
        case Use::kCompile: host.compile.insert(host.compile.end(), {name, part}); break;
        case Use::kLink:
        case Use::kLinker: host.link.insert(host.link.end(), {name, part}); break;
        case Use::kLibrary: host.libraries.push_back(part); break;
        case Use::kHostCompiler:
          // These would reach device code too, which they don't under nvcc.
          if (part.starts_with("-O") || part == "-Werror" || part == "-ffast-math") break;
          host.compile.push_back(part);
          host.link.push_back(part);
          break;
        default: break;
      }
    }
  }
  architectures.apply_to(host);
  return host;
}

}  // namespace sil::emulator
