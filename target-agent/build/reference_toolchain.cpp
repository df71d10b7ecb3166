#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "common/os/files.h"
#include "common/os/system.h"
#include "target-agent/build/reached_code.h"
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

// The flag that asks for other floating-point types ends with a nudge, as retyped() takes it.
bool asks_to_retype(const Job& job) {
  return !job.flags.empty() && (job.flags[0].starts_with("--floats-as-doubles=") ||
                                job.flags[0].starts_with("--doubles-as-floats="));
}

std::string retyped_as_asked(const Job& job, const std::string& preprocessed) {
  const std::string& flag = job.flags[0];
  return retyped(preprocessed, flag.starts_with("--floats"),
                 std::stoi(flag.substr(flag.find('=') + 1)),
                 [&](const std::string& file) { return !job.client_path_of(file).empty(); });
}

// `command` has all but the source, the output and what says how far to go.
void compile_reference(const Job& job, std::vector<std::string> command, const fs::path& source,
                       const std::string& object, bool only_reached) {
  const auto run_with = [&](std::initializer_list<std::string> more) {
    std::vector<std::string> whole = command;
    whole.insert(whole.end(), more);
    job.run(whole);
  };
  if (!only_reached && !asks_to_retype(job)) return run_with({"-c", source, "-MD", "-o", object});
  const std::string file = source.string() + ".i";
  std::vector<std::string> preprocess = command;
  preprocess.push_back(source);
  if (!only_reached) run_with({"-E", source, "-MD", "-o", file});
  const std::string text = only_reached ? reached_code(job, preprocess) : os::read_file(file);
  os::write_file(file, asks_to_retype(job) ? retyped_as_asked(job, text) : text);
  run_with({"-c", "-fpreprocessed", file, "-o", object});
}

class ReferenceToolchain : public Toolchain {
 public:
  [[nodiscard]] std::vector<fs::path> programs() const override { return {host_compiler()}; }

  [[nodiscard]] std::string name() const override { return "reference"; }

  // A reference may lie beside kernels, a main() and calls of libraries, none of which it needs.
  void build(const Job& job) const override {
    try {
      build_variants(job, 0b1111, false);
    } catch (const BuildFailure&) {
      build_what_suits(job, job.units.size() == 1 && job.units[0].file.extension() != ".c");
    }
  }

 private:
  // A template that suits only some T, as with std::max(x, 0.0), is built for those.
  static void build_what_suits(const Job& job, bool only_reached) {
    try {
      build_variants(job, 0b1111, only_reached);
    } catch (const BuildFailure& failure) {
      // Its neighbours must keep all of theirs, so the client is left to ask for each alone.
      if (job.functions > 1) throw;
      if (failure.message.find("In instantiation of") == std::string::npos) throw;
      for (const unsigned variants : {0b0111, 0b0101, 0b0011}) {
        try {
          return build_variants(job, variants, only_reached);
        } catch (const BuildFailure&) {
          continue;
        }
      }
      throw;
    }
  }

  static void build_variants(const Job& job, unsigned variants, bool only_reached) {
    const std::string compiler = host_compiler().string();
    std::vector<std::string> link = {compiler, "-shared", "-o", job.output.string(), "-pthread"};
    std::vector<std::string> hooks = keep_rint_at_nearest(link);
    report_overflows(job, hooks, link);
    for (const Unit& unit : job.units) {
      const std::string object = unit.file.string() + ".o";
      const bool is_c = unit.file.extension() == ".c";
      // The allowance is measured by changing the rounding mode, and assumes IEEE arithmetic.
      std::vector<std::string> compile = {compiler, "-O2", "-ftree-vectorize", "-g1", "-fPIC"};
      compile.insert(compile.end(),
                     {"-frounding-math", "-ffp-contract=off", "-fno-strict-aliasing",
                      "-ffunction-sections", "-fdata-sections", "-Werror=return-type",
                      "-ftrack-macro-expansion=0", fmt::format("-DSIL_VARIANTS={}", variants),
                      "-idirafter", (os::installation_root() / "share/silpil/cuda").string(), "-x",
                      is_c ? "c" : "c++", is_c ? "-std=gnu11" : "-std=gnu++20"});
      compile.insert(compile.end(), hooks.begin(), hooks.end());
      compile.insert(compile.end(), job.preprocessor_arguments.begin(),
                     job.preprocessor_arguments.end());
      compile.insert(compile.end(), {"-idirafter", job.stand_ins});
      compile_reference(job, compile, unit.file, object, only_reached);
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
