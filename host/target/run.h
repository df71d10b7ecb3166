#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/result/coverage.h"
#include "host/result/result.h"
#include "host/target/branches.h"
#include "host/target/stagger.h"
#include "host/timing/recorded.h"

// What a worker is asked to do, and what comes of it, in the host's own types. run.proto says more
// about each field. The enums have the protocol's values.
namespace sil::target {

// Which form of a reference is called.
enum class Variant { as_written, in_float, in_double, in_long_double };

enum class Tool { none, memcheck, racecheck, initcheck, synccheck, coverage, debugger };
constexpr Tool kSanitizers[] = {Tool::memcheck, Tool::racecheck, Tool::initcheck, Tool::synccheck};
const char* name_of(Tool tool);

// Which functions of which build a worker loads, and what it runs under.
struct Open {
  std::string build;
  // Indices among the build's functions.
  unsigned function = 0;
  std::vector<unsigned> init;
  std::vector<unsigned> terminate;
  std::vector<unsigned> symbols;
  Tool tool = Tool::none;
  // The function at which a debugger stops.
  std::string stop_at;
  // A worker with a meter has run nothing yet, and has the GPU to itself.
  enum class Meter { none, with_cupti, without_cupti };
  Meter meter = Meter::none;
  // Its times will be judged, so no spare worker may be starting or ending.
  bool needs_quiet = false;
  // Where a private agent's worker logs the files that the code opens.
  std::string file_log;
  // It serves a stream that is open, and takes no place in the agent's queue.
  bool is_beside_another = false;
};

// One call of the function, or one for each step, and the conditions that it meets.
struct Run {
  // Where each array lies between the unmapped pages around it.
  enum class Placement { front, back };
  // How independent work is ordered where CUDA leaves that open.
  enum class Schedule { natural, reversed, delayed };
  enum class Rounding { nearest, upward, downward };
  // Only a run that checks has outputs.
  enum class Purpose { check, time, sample, trace };

  // The byte that fills `out` arrays.
  std::uint8_t poison = 0xFF;
  Placement placement = Placement::front;
  Schedule schedule = Schedule::natural;
  // Of arrays at the back: a power of two up to 512. 0 means 512, as from cudaMalloc.
  unsigned alignment = 0;
  Variant variant = Variant::as_written;
  Rounding rounding = Rounding::nearest;
  // Only this parameter meets unmapped pages. The index after the last stands for the buffers that
  // an entry allocates, and a higher one for nothing.
  std::optional<unsigned> guard_only;
  Purpose purpose = Purpose::check;
  bool cold_cache = false;
  // On the CPU target: the conditions whose first evaluations the result is to list.
  std::vector<std::uint32_t> traced_conditions;
  // An output need not be fetched if it has the bits that the job's first run gave it.
  bool may_repeat = false;
  // By parameter: how many elements after its place an array starts. It needs Placement::front.
  std::vector<unsigned> slice_offsets;
  // These join runs between one `init` and one `terminate`: they leave out the one and the other.
  bool resumes = false;
  bool stays_open = false;
  // The result lists all that the entry holds, with lines, and the worker ends.
  bool lists_holdings = false;
  // On a GPU: a copy of the kernels runs, whose threads go one at a time.
  std::optional<Stagger> stagger;

  // The byte in other memory that the code must set before it uses it.
  [[nodiscard]] std::uint8_t leftover_poison() const;
};

struct Fault {
  Finding finding;
  // The finding's message without its step.
  std::string cause;
  // The cudaError_t, if it is one.
  unsigned cuda_error = 0;
  // It may be harmless. It fails nothing, but explains a case that fails in another way.
  bool is_tentative = false;
};

// What a kernel takes, before the build has told how much of its local memory is spilled registers.
struct LaunchedKernel {
  // Its name is empty for the function under test.
  KernelUse use;
  std::string linker_name;
};

// All that an entry has of one kind: what its calls have made, and nothing has freed.
struct Holding {
  // In the plural: "device buffers", "streams".
  std::string what;
  std::uint64_t count = 0;
  // 0 for handles.
  std::uint64_t bytes = 0;
  // A guess at the memory that they take besides.
  std::uint64_t overhead_bytes = 0;
  // There are more of them than ever, and not only larger ones.
  bool has_more = false;
  std::optional<SourceLine> line;
};

struct RunResult {
  // The function returned, and its outputs were stored.
  bool completed = false;
  std::vector<Fault> faults;
  bool worker_lost = false;
  // 0 if it is unknown.
  double seconds = 0;
  std::vector<float> step_seconds;
  std::string printed;
  std::vector<LaunchedKernel> kernels;
  // What a detector could not look at, a sentence each.
  std::vector<std::string> unchecked;
  std::vector<Branch> branches;
  std::vector<Evaluation> evaluations;
  // Under Tool::coverage. Only the first result of a worker has the lines that did not run.
  Coverage coverage;
  timing::Samples samples;
  timing::Trace trace;
  // Those of which a call has left more than any call before it.
  std::vector<Holding> holdings;
  // The indices of the test's waivers that have covered a finding.
  std::vector<unsigned> waived;

  // Without steps, the whole run is the one step.
  [[nodiscard]] StepTimes step_times() const {
    return {step_seconds.empty() ? std::vector{static_cast<float>(seconds)} : step_seconds};
  }
  // The first that is not tentative, or null.
  [[nodiscard]] const Fault* certain_fault() const;
};

}  // namespace sil::target
