#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "common/os/dependencies.h"
#include "host/result/exhibits.h"
#include "host/result/finding_kind.h"
#include "host/result/shared_items.h"
#include "host/result/shared_vector.h"
#include "host/result/timing.h"

// The one record that feeds every report. Its texts come from users' files, compilers and kernels:
// they may hold any bytes, valid UTF-8 or not.
namespace sil {

// Integers stay exact, beyond 2^53 too.
using Number = std::variant<std::int64_t, std::uint64_t, double>;

// A parameter or a define.
using Setting = std::variant<std::int64_t, std::uint64_t, double, bool, std::string>;
using NamedSetting = std::pair<std::string, Setting>;

struct SourceLine {
  std::string file;
  unsigned line = 0;
};

struct Element {
  // The step if there are steps, one for each dimension, and one more for the lane of a vector or
  // complex type.
  std::vector<std::uint64_t> index;
  Number got;
  Number want;
  double allowance = 0;
};

struct Finding {
  FindingKind kind = FindingKind::mismatch;
  // One line, or for a build error several.
  std::string message;
  // These two are empty where no case or argument is concerned.
  std::string case_id;
  std::string argument;
  // In a test with `steps`: the first at which it shows, if that is known.
  std::optional<std::uint32_t> step;
  // The worst few, worst first.
  std::vector<Element> elements;
  std::vector<SourceLine> lines;
  // Likely causes and things to try, a sentence each.
  std::vector<std::string> hints;
  // Of `out_of_memory`: the system killed the worker. Reports have it in the message alone.
  bool was_killed = false;
};

// The state of the target's machine. What it does not tell is empty.
struct Conditions {
  std::string model;
  std::string l4t;
  std::string power_mode;
  std::optional<double> gpu_mhz;
  std::optional<double> gpu_min_mhz;
  std::optional<double> gpu_max_mhz;
  std::optional<double> memory_mhz;
  std::optional<double> cpu_mhz;
  std::optional<double> gpu_celsius;
  std::optional<double> watts;
  std::optional<double> watts_limit;
  // Name and watts.
  std::vector<std::pair<std::string, double>> rails;
  // What holds the GPU's clock down: "power limit", "temperature".
  std::vector<std::string> throttled_by;
};

struct OutputResult {
  std::string name;
  // Absent for an empty array.
  std::optional<Element> worst;
  // The worst error over its allowance: at most 1 passes. Infinite if an exact output differs.
  double ratio = 0;
  // The relative size of a fault that would have failed. 0 if exact, and NaN if it was not
  // measured.
  double resolution = 0;
  // How it was compared: "exact", "derived" or "stated".
  std::string method;
};

// The calls of one undisturbed run on the target.
struct StepTimes {
  // One for each.
  std::vector<float> seconds;
  // Absent if there is none, or on the CPU target.
  std::optional<double> deadline_seconds;
  // The steps that took longer.
  std::vector<std::uint32_t> missed;

  [[nodiscard]] std::size_t worst_step() const {
    return std::max_element(seconds.begin(), seconds.end()) - seconds.begin();
  }
};

struct CaseResult {
  std::string id;
  // Parameters, then defines, in the suite's order.
  SharedItems<NamedSetting> params;
  // Array name and where its contents came from: "normal(0, 1)".
  SharedVector<std::pair<std::string, std::string>> inputs;
  // `skip` also marks a case that is no evidence, in a test that has others.
  Verdict verdict = Verdict::pass;
  // The check could not have failed.
  bool inconclusive = false;
  // It was not planned, but tried in the search for the smallest failing case.
  bool from_shrinking = false;
  std::vector<OutputResult> outputs;
  // On the target, for an undisturbed run; absent if that did not finish.
  std::optional<double> target_seconds;
  std::optional<double> reference_seconds;
  // With `steps` or a `deadline`, if that run finished.
  std::optional<StepTimes> steps;
  // What the code under test printed. Kept only for cases that did not pass, and whole programs.
  std::string printed;
  // What one call must read and write: its `in` and `out` arrays, and its `inout` arrays twice.
  std::uint64_t bytes = 0;
  std::optional<Sampled> sampled;
  std::optional<Before> before;

  // The best figure that there is for one call, or without samples for all its steps.
  [[nodiscard]] std::optional<double> seconds() const {
    return sampled ? sampled->call.median : target_seconds;
  }
};

struct TestResult {
  // The suite file, as the user would name it from the current folder.
  std::string suite;
  unsigned line = 0;
  std::string name;
  Verdict verdict = Verdict::pass;
  // The first is the one to show first.
  std::vector<Finding> findings;
  SharedVector<CaseResult> cases;
  // Planned, but left out after failures.
  std::size_t cases_not_run = 0;
  // What is worth knowing although nothing failed, a sentence each.
  std::vector<std::string> notes;
  // The command that repeats the first finding, quoted for a shell. Empty without findings.
  std::string repeat;
  // The folder with the arrays of the first finding's case, if they were saved.
  std::string saved;
  // In a run that several share: the board, or "GPU 1".
  std::string ran_on;
  std::string compiler;
  // Wall clock, with builds.
  double seconds = 0;
  // The part of that which it waited for builds. It is not stored.
  double build_seconds = 0;
  // As its last cases ran.
  Conditions conditions;
  // A digest of all that is known before it runs, but for the target.
  std::string fingerprint;
  // The user's files that it then used. Absent if those are not known.
  std::optional<os::Dependencies> dependencies;
  // It was taken over from an earlier run.
  bool resumed = false;
  // It rests on a build by NVRTC. Such a result is shown, but never stored.
  bool is_draft = false;
  Method method;
  std::vector<KernelUse> kernels;
  std::optional<Timeline> timeline;
  // These two are of a failure.
  std::vector<Excerpt> sources;
  std::vector<ErrorMap> maps;
  std::vector<Signal> signals;

  // Null if there is none.
  [[nodiscard]] const CaseResult* find_case(std::string_view id) const;
  void add(Finding finding);
  // Unless it is known already, or there are too many.
  void add(const KernelUse& kernel);
};

struct TargetInfo {
  // "gpu" or "cpu". Empty if the target was never reached.
  std::string kind;
  std::string name;
  std::string architecture;
  std::string driver;
  // The board's name, for `pil`.
  std::string board;
  // The CPU target was taken because the machine has no GPU.
  bool for_lack_of_gpu = false;
  // Of the CPU target: "ptx" or "source". Empty for a GPU.
  std::string front_end;
  std::vector<std::string> checks;
  // At the start.
  Conditions conditions;

  // "NVIDIA H100 (sm_90)". Like targets have the same.
  [[nodiscard]] std::string device() const { return name + " (" + architecture + ")"; }
};

// Which part of the selected tests a run had.
struct Shard {
  // From 1.
  unsigned index = 0;
  unsigned count = 0;
  // Of all shards together.
  std::size_t tests = 0;
  // A digest of those tests, of how they were dealt, and of the options that verdicts depend on.
  std::string plan;
};

struct RunResult {
  std::uint64_t seed = 0;
  // False if the run was interrupted or the target was lost.
  bool complete = true;
  // Why it is not complete.
  std::string problem;
  TargetInfo target;
  // In the order of the suites.
  std::vector<TestResult> tests;
  double seconds = 0;
  // The file of the results that it was held against, if any.
  std::string baseline;
  // It is not complete because the target could not be reached, or was lost.
  bool target_lost = false;
  // What happened to the run as a whole, a sentence each.
  std::vector<std::string> notes;
  std::optional<Shard> shard;
};

}  // namespace sil
