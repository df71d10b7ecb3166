#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "common/os/files.h"
#include "common/os/system.h"
#include "target-agent/build/retyping.h"
#include "target-agent/build/toolchain.h"

namespace sil::build {
namespace {
namespace fs = std::filesystem;

// rint() and its kin obey the rounding mode. Under the directed modes they would turn into ceil()
// and floor(), and every quantiser would earn an allowance of a whole step. This makes them calls,
// and sends those to the worker's own. Returns the compiler's arguments and adds the linker's.
std::vector<std::string> keep_rint_at_nearest(std::vector<std::string>& link) {
  std::vector<std::string> compile;
  for (const char* stem : {"rint", "nearbyint", "lrint", "llrint"}) {
    for (const char* suffix : {"", "f", "l"}) {
      compile.push_back(fmt::format("-fno-builtin-{}{}", stem, suffix));
      link.push_back(fmt::format("-Wl,--wrap={}{}", stem, suffix));
      // The C++ library's overloads name the built-ins outright.
      if (*stem != 'l') {
        compile.push_back(fmt::format("-D__builtin_{0}{1}=__builtin_roundeven{1}", stem, suffix));
      }
    }
  }
  return compile;
}

// The one flag that a reference may get. The worker has the functions that its checks call.
void report_overflows(const Job& job, std::vector<std::string>& compile,
                      std::vector<std::string>& link) {
  const std::string flag = "-fsanitize=signed-integer-overflow";
  if (std::ranges::count(job.flags, flag) == 0) return;
  compile.push_back(flag);
  for (const char* operation : {"add", "sub", "mul", "negate", "divrem"})
    link.push_back(fmt::format("-Wl,--wrap=__ubsan_handle_{}_overflow", operation));
}

// Makes `compile` take the unit's preprocessed text, with other floating-point types. The flag
// that asks for this ends with a nudge, as retyped() takes it.
void retype_if_asked(const Job& job, const Unit& unit, std::vector<std::string>& compile) {
  const std::string flag = job.flags.empty() ? "" : job.flags[0];
  const bool is_wider = flag.starts_with("--floats-as-doubles=");
  if (!is_wider && !flag.starts_with("--doubles-as-floats=")) return;
  const int nudge = std::stoi(flag.substr(flag.find('=') + 1));
  const std::string text = unit.file.string() + ".retyped.i";
  std::vector<std::string> preprocess = compile;
  *std::ranges::find(preprocess, "-c") = "-E";
  *++std::ranges::find(preprocess, "-o") = text;
  job.run(preprocess);
  os::write_file(text, retyped(os::read_file(text), is_wider, nudge, [&](const std::string& file) {
                   return !job.client_path_of(file).empty();
                 }));
  *std::ranges::find(compile, unit.file.string()) = text;
  *std::ranges::find(compile, "-MD") = "-fpreprocessed";
}

class ReferenceToolchain : public Toolchain {
 public:
  [[nodiscard]] std::vector<fs::path> programs() const override { return {host_compiler()}; }

  [[nodiscard]] std::string name() const override { return "reference"; }

  // A template that suits only some T, as with std::max(x, 0.0), is built for those.
  void build(const Job& job) const override {
    try {
      build_variants(job, 0b1111);
    } catch (const BuildFailure& failure) {
      // Its neighbours must keep all of theirs, so the client is left to ask for each alone.
      if (job.functions > 1) throw;
      if (failure.message.find("In instantiation of") == std::string::npos) throw;
      for (const unsigned variants : {0b0111, 0b0101, 0b0011}) {
        try {
          return build_variants(job, variants);
        } catch (const BuildFailure&) {
          continue;
        }
      }
      throw;
    }
  }

 private:
  static void build_variants(const Job& job, unsigned variants) {
    const std::string compiler = host_compiler().string();
    std::vector<std::string> link = {compiler, "-shared", "-o", job.output.string(), "-pthread"};
    std::vector<std::string> hooks = keep_rint_at_nearest(link);
    report_overflows(job, hooks, link);
    for (const Unit& unit : job.units) {
      const std::string object = unit.file.string() + ".o";
      const bool is_c = unit.file.extension() == ".c";
      // The allowance is measured by changing the rounding mode, and assumes IEEE arithmetic.
      std::vector<std::string> compile = {compiler,           "-c",  "-O2",
                                          "-ftree-vectorize", "-g1", "-fPIC"};
      compile.insert(
          compile.end(),
          {"-frounding-math", "-ffp-contract=off", "-fno-strict-aliasing", "-ffunction-sections",
           "-fdata-sections", "-Werror=return-type", "-ftrack-macro-expansion=0", "-MD", "-o",
           object, fmt::format("-DSIL_VARIANTS={}", variants), "-idirafter",
           (os::installation_root() / "share/silpil/cuda").string(), "-x", is_c ? "c" : "c++",
           is_c ? "-std=gnu11" : "-std=gnu++20", unit.file.string()});
      compile.insert(compile.end(), hooks.begin(), hooks.end());
      compile.insert(compile.end(), job.preprocessor_arguments.begin(),
                     job.preprocessor_arguments.end());
      compile.insert(compile.end(), {"-idirafter", job.stand_ins});
      retype_if_asked(job, unit, compile);
      job.run(compile);
      link.push_back(object);
    }
    link.insert(link.end(), job.export_arguments.begin(), job.export_arguments.end());
    job.run(link);
  }
};

}  // namespace

fs::path host_compiler() {
  const std::string name = os::compiler_name();
  if (const auto found = os::find_program(name)) return *found;
  throw BuildFailure(
      fmt::format("cannot find the C++ compiler {}; install g++ or set SIL_CXX", name));
}

std::unique_ptr<Toolchain> make_reference_toolchain() {
  return std::make_unique<ReferenceToolchain>();
}

}  // namespace sil::build
