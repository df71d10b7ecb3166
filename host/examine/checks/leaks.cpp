// An entry must not hold more memory or handles with every call. Each run tells whether it has left
// more than any before, so only code that does so costs further calls.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <filesystem>

#include "host/examine/check.h"
#include "host/examine/growth.h"
#include "host/result/units.h"

namespace sil::examine {
namespace {

// A longer pause before a run that grew is more likely due to a new size than to a slow leak.
constexpr std::uint64_t kLongestPauseAwaited = 64;

// A case up to this size is kept, to take turns with a later one.
constexpr std::uint64_t kWorthKeeping = std::uint64_t{1} << 20;

struct Repeated {
  plan::Case planned;
  Tensors inputs;
};

// Calls cases in turn, again and again, between one `init` and one `terminate`, as a program would.
class Repetition {
 public:
  Repetition(target::Subject& subject, std::vector<Repeated> cases)
      : subject_(subject), cases_(std::move(cases)) {}

  // A run is one of each case. Returns false if one has failed.
  bool repeat(std::uint64_t runs, Growth& growth) {
    std::vector<target::Job> jobs;
    if (cases_.size() == 1) {
      jobs.push_back(subject_.job_with(cases_[0].planned, cases_[0].inputs, next_runs(runs)));
    } else {
      for (std::uint64_t i = 0; i < runs * cases_.size(); ++i) {
        const Repeated& each = cases_[i % cases_.size()];
        jobs.push_back(subject_.job_with(each.planned, each.inputs, next_runs(1)));
      }
    }
    std::size_t seen = 0;
    std::vector<target::Holding> grown;
    for (const target::Job& job : subject_.submit(std::move(jobs)).get()) {
      for (const target::RunResult& result : job.results) {
        if (const target::Fault* fault = result.certain_fault()) failure_ = fault->finding;
        if (failure_ || !result.completed) return false;
        grown.insert(grown.end(), result.holdings.begin(), result.holdings.end());
        for (const target::Holding& holding : result.holdings) held_[holding.what] = holding;
        if (++seen % cases_.size() == 0) growth.add_run(std::exchange(grown, {}));
      }
    }
    return seen == runs * cases_.size();
  }

  // With `ends_worker`, the memory is given back, and held() gains its lines.
  void close(bool ends_worker) {
    std::vector<target::Run> last = next_runs(1);
    last[0].stays_open = last[0].lists_holdings = ends_worker;
    const target::Job job = subject_.run(cases_.back().planned, cases_.back().inputs, last);
    for (const target::Holding& holding : job.results[0].holdings) {
      if (held_.contains(holding.what)) held_[holding.what].line = holding.line;
    }
  }

  // Those that have grown, by name.
  [[nodiscard]] const std::map<std::string, target::Holding>& held() const { return held_; }
  [[nodiscard]] const std::optional<Finding>& failure() const { return failure_; }

 private:
  std::vector<target::Run> next_runs(std::uint64_t count) {
    std::vector<target::Run> runs(
        count, {.purpose = target::Run::Purpose::time, .resumes = true, .stays_open = true});
    runs[0].resumes = std::exchange(is_open_, true);
    return runs;
  }

  target::Subject& subject_;
  std::vector<Repeated> cases_;
  bool is_open_ = false;
  std::map<std::string, target::Holding> held_;
  std::optional<Finding> failure_;
};

Finding leak_of(const target::Holding& holding, std::uint64_t calls, const std::string& when) {
  Finding finding{.kind = FindingKind::leak};
  std::string made;
  if (holding.line) {
    finding.lines = {*holding.line};
    made = fmt::format(" from {}:{}", std::filesystem::path(holding.line->file).filename().string(),
                       holding.line->line);
  }
  finding.message = fmt::format(
      "{}{} grow from call to call{}: after {} more calls it held {}{}, and was still growing",
      holding.what, made, when, calls, holding.count,
      holding.bytes > 0 ? ", with " + bytes_text(static_cast<double>(holding.bytes)) : "");
  return finding;
}

class LeakCheck final : public Check {
 public:
  void conclude(Evidence& evidence) override {
    if (!evidence.subject.is_checked() || !evidence.is_clean() || !evidence.job.has_completed(0))
      return;
    if (evidence.subject.has_libraries())
      leave_unjudged(evidence, "Leaks within a prebuilt shared library were not judged.");
    const std::vector<target::RunResult>& runs = evidence.job.results;
    const auto has_grown = [](const target::RunResult& run) { return !run.holdings.empty(); };
    // A first run may need a larger buffer, or one more plan for its size. A later one may not.
    const bool grows_again = std::any_of(runs.begin() + 1, runs.end(), has_grown);
    const bool has_more = std::ranges::any_of(runs[0].holdings, &target::Holding::has_more);
    const std::uint64_t pause = std::min(quiet_runs_, kLongestPauseAwaited);
    quiet_runs_ = std::ranges::any_of(runs, has_grown) ? 0 : quiet_runs_ + runs.size();
    if (!grows_again && !has_more) return;
    if (!leaks_.empty() || has_given_up_) {
      for (const Finding& leak : leaks_) {
        if (grows_again) evidence.add(leak);
      }
      return;
    }
    const Repeated present{evidence.question.planned, evidence.question.inputs};
    const bool is_small = present.planned.total_bytes <= kWorthKeeping;
    // A cache by size gains an entry in most cases, so it is looked into ever less often.
    if (grows_again || std::has_single_bit(++new_entries_)) {
      std::vector<Repeated> cases = {present};
      if (!grows_again && earlier_ && is_small) cases.insert(cases.begin(), *earlier_);
      search(evidence, std::move(cases), pause);
    }
    if (is_small) earlier_ = present;
  }

 private:
  void search(Evidence& evidence, std::vector<Repeated> cases, std::uint64_t pause) {
    using Clock = std::chrono::steady_clock;
    const std::string when =
        cases.size() > 1 ? " when this case takes turns with " + cases[0].planned.id : "";
    std::uint64_t calls_in_run = 0;
    for (const Repeated& each : cases) calls_in_run += each.planned.steps.count();
    Repetition repetition(evidence.subject, std::move(cases));
    // The first run follows `init` and another case, so it may well make something.
    Growth growth(calls_in_run, pause, evidence.subject.device_bytes());
    Growth opening = growth;
    bool is_sound = repetition.repeat(1, opening);
    Growth::State state = Growth::State::unknown;
    for (const auto start = Clock::now(); is_sound && state == Growth::State::unknown;) {
      is_sound = repetition.repeat(growth.runs_wanted(), growth);
      state = growth.state(Clock::now() - start);
    }
    if (is_sound) {
      repetition.close(state != Growth::State::stopped);
      if (state == Growth::State::stopped) return;
    } else {
      evidence.subject.restart();
    }
    if (is_sound ? state == Growth::State::endless
                 : growth.is_steady() && lacked_memory(repetition.failure())) {
      for (const auto& [what, holding] : repetition.held()) {
        if (!growth.goes_on_in(what)) continue;
        const Finding leak = leak_of(holding, growth.calls(), when);
        if (!is_waived(evidence, leak)) evidence.add(leaks_.emplace_back(leak));
      }
      if (leaks_.empty() && !evidence.job.results[0].waived.empty()) {
        has_given_up_ = true;
        return leave_unjudged(
            evidence, "Other leaks were looked for only up to the case that has the waived one.");
      }
      // Further cases would say the same.
      evidence.job.results.back().worker_lost = true;
      return;
    }
    has_given_up_ = true;
    leave_unjudged(evidence,
                   fmt::format("Leaks were not judged. Case {} left more memory or handles than "
                               "the calls before it, but "
                               "it could not be repeated with no `init` in between{}.",
                               evidence.question.planned.id,
                               repetition.failure() ? ": " + repetition.failure()->message : ""));
  }

  static bool lacked_memory(const std::optional<Finding>& failure) {
    return failure && failure->kind == FindingKind::out_of_memory;
  }

  // Since the last run that grew.
  std::uint64_t quiet_runs_ = 0;
  // The cases whose first run alone has left more.
  std::uint64_t new_entries_ = 0;
  std::optional<Repeated> earlier_;
  // Once these are known, any case that grows again has them.
  std::vector<Finding> leaks_;
  bool has_given_up_ = false;
};

}  // namespace

std::unique_ptr<Check> check_of_leaks(const CheckedTest& checked) {
  if (checked.test.kind != suite::Test::Kind::entry) return nullptr;
  return std::make_unique<LeakCheck>();
}

}  // namespace sil::examine
