#include "host/timing/baseline.h"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "host/support/input_error.h"
#include "host/timing/samples.h"

namespace sil::timing {
namespace {

std::string device_of(const TargetInfo& target) {
  return target.kind == "cpu" ? "the CPU target" : target.device();
}

double error_of(const OutputResult& output) {
  if (!output.worst) return 0;
  const auto real = [](const Number& number) {
    return std::visit([](auto value) { return static_cast<double>(value); }, number);
  };
  const double error = std::fabs(real(output.worst->got) - real(output.worst->want));
  return std::isfinite(error) ? error : 0;
}

// Of one output, over all common cases.
class Growth {
 public:
  void add(const OutputResult& before, const OutputResult& now) {
    grown_ += error_of(now) > 2 * error_of(before) ? 1 : 0;
    shrunk_ += error_of(before) > 2 * error_of(now) ? 1 : 0;
    error_ = {std::max(error_.first, error_of(before)), std::max(error_.second, error_of(now))};
    ratio_ = {std::max(ratio_.first, before.ratio), std::max(ratio_.second, now.ratio)};
  }

  // Errors that come and go with the order of atomic sums shrink about as often as they grow.
  [[nodiscard]] bool is_evident() const {
    return error_.second > 2 * error_.first && ratio_.second > 0 && grown_ > 3 * shrunk_;
  }

  [[nodiscard]] std::string text() const {
    return fmt::format(
        "from {:.3g} in the baseline to {:.3g}, and from {:.3g}% to {:.3g}% of its allowance",
        error_.first, error_.second, 100 * ratio_.first, 100 * ratio_.second);
  }

 private:
  std::size_t grown_ = 0;
  std::size_t shrunk_ = 0;
  // The largest, before and now.
  std::pair<double, double> error_;
  std::pair<double, double> ratio_;
};

std::string text_of(const KernelUse& kernel) {
  const unsigned spilled = kernel.spilled_bytes.value_or(0);
  return fmt::format(
      "{} registers{}, {} bytes of local and {} of shared memory, and {:.0f}% occupancy",
      kernel.registers, spilled > 0 ? fmt::format(" and spills of {} bytes", spilled) : "",
      kernel.local_bytes, kernel.shared_bytes, 100 * kernel.occupancy);
}

}  // namespace

Baseline::Baseline(std::vector<RunResult> runs, std::string file, Now now)
    : file_(std::move(file)), now_(std::move(now)) {
  const std::string& board = now_.board;
  const auto chosen = std::find_if(runs.begin(), runs.end(), [&](const RunResult& run) {
    return runs.size() == 1 || run.target.board == board;
  });
  if (chosen == runs.end()) {
    throw InputError(fmt::format("--baseline: {} has the results of several boards, but none of {}",
                                 file_, board.empty() ? "this machine" : board));
  }
  run_ = std::move(*chosen);
  for (std::size_t i = 0; i < run_.tests.size(); ++i) by_name_.emplace(run_.tests[i].name, i);
}

void Baseline::check(const TargetInfo& target) const {
  if (device_of(target) != device_of(run_.target)) {
    throw InputError(fmt::format(
        "--baseline: {} is from another device, {}, but the target is {}; make a baseline on that",
        file_, device_of(run_.target), device_of(target)));
  }
  const std::string then = power_setting_of(run_.target.conditions);
  const std::string now = power_setting_of(target.conditions);
  if (target.kind == "cpu" || then == now) return;
  throw InputError(fmt::format(
      "--baseline: {} is from another power mode ({}) than the target's ({}); set that mode, or "
      "make a new baseline",
      file_, then.empty() ? "unknown" : then, now.empty() ? "unknown" : now));
}

const TestResult* Baseline::find(const std::string& suite, const std::string& name) const {
  const bool is_unique = now_.test_names.count(name) <= 1;
  const auto [first, end] = by_name_.equal_range(name);
  const auto normal = [](const std::string& path) {
    return std::filesystem::path(path).lexically_normal();
  };
  for (auto named = first; named != end; ++named) {
    const TestResult& test = run_.tests[named->second];
    if (normal(test.suite) == normal(suite) || (is_unique && std::next(first) == end)) return &test;
  }
  return nullptr;
}

bool is_fit_for_baseline(const TestResult& test, const CaseResult& result) {
  const auto is_of_time = [](const Finding& finding) {
    return finding.kind == FindingKind::slower || finding.kind == FindingKind::inconclusive;
  };
  return (result.verdict == Verdict::pass || result.before) &&
         std::all_of(test.findings.begin(), test.findings.end(), is_of_time);
}

CasePairs passed_in_both(const TestResult& before, TestResult& now) {
  std::map<std::string_view, const CaseResult*> passed;
  for (const CaseResult& each : before.cases) {
    if (is_fit_for_baseline(before, each)) passed[each.id] = &each;
  }
  CasePairs pairs;
  for (CaseResult& each : now.cases) {
    const auto earlier = passed.find(each.id);
    if (earlier != passed.end() && each.verdict == Verdict::pass)
      pairs.emplace_back(earlier->second, &each);
  }
  return pairs;
}

void set_beside(const TestResult& before, bool has_same_inputs, TestResult& now) {
  std::map<std::string, Growth> outputs;
  for (const auto& [then, each] : passed_in_both(before, now)) {
    Before& beside = each->before.emplace();
    if (!before.method.timer.empty() && before.method.timer != timer::kEmulation) {
      if (then->sampled || !before.method.is_sampled()) beside.seconds = then->seconds();
      if (then->sampled && then->sampled->kernels)
        beside.kernel_seconds = then->sampled->kernels->median;
    }
    if (!has_same_inputs || then->inputs != each->inputs) continue;
    for (const OutputResult& earlier : then->outputs) {
      beside.ratio = std::max(beside.ratio.value_or(0), earlier.ratio);
      for (const OutputResult& output : each->outputs) {
        if (output.name == earlier.name) outputs[output.name].add(earlier, output);
      }
    }
  }
  for (const auto& [name, growth] : outputs) {
    if (growth.is_evident())
      now.notes.push_back(fmt::format("The error in {} grew {}.", name, growth.text()));
  }
}

std::vector<std::string> changes_between(const TestResult& before, const TestResult& now) {
  std::vector<std::string> changes;
  if (before.compiler != now.compiler)
    changes.push_back(fmt::format("The baseline was built by {}.", before.compiler));
  std::set<std::string> told;
  for (const KernelUse& kernel : now.kernels) {
    const auto same = [&](const KernelUse& other) { return other.name == kernel.name; };
    const auto earlier = std::find_if(before.kernels.begin(), before.kernels.end(), same);
    if (earlier == before.kernels.end() || text_of(*earlier) == text_of(kernel) ||
        std::count(before.kernels.begin(), before.kernels.end(), kernel) > 0 ||
        !told.insert(kernel.name).second) {
      continue;
    }
    changes.push_back(
        fmt::format("{} has {}; it had {}.", kernel.name, text_of(kernel), text_of(*earlier)));
  }
  return changes;
}

}  // namespace sil::timing
