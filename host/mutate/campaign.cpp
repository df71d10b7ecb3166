#include "host/mutate/campaign.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <mutex>
#include <numeric>
#include <set>
#include <thread>

#include "common/os/files.h"
#include "host/plan/plan.h"
#include "host/schedule/runner.h"
#include "host/support/input_error.h"
#include "host/target/errors.h"

namespace sil::mutate {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

Trial trial_of(const Site& site, const std::string& text) {
  const Mutant& mutant = site.mutant;
  const std::size_t start = text.rfind('\n', mutant.offset) + 1;
  const std::size_t column = mutant.offset - start;
  const std::string before = text.substr(start, text.find('\n', start) - start);
  const std::string after =
      std::string(before).replace(column, mutant.original.size(), mutant.shown);
  return {.file = site.file.lexically_proximate(fs::current_path()).string(),
          .line = mutant.line,
          .column = static_cast<unsigned>(column + 1),
          .kind = std::string(mutant.kind),
          .change = mutant.change(),
          .before = boost::algorithm::trim_copy(before),
          .after = boost::algorithm::trim_copy(after),
          .fate = mutant.marked ? Fate::marked : Fate::not_run};
}

// A mutant that is merely slowed by its neighbours must not count as caught, so one run may take
// ten times what all the unmutated cases took.
std::chrono::milliseconds timeout_for(const suite::Test& test, const TestResult& unmutated) {
  double seconds = 0;
  for (const CaseResult& result : unmutated.cases) {
    seconds += result.target_seconds.value_or(0);
    // A slow reference relies on a stated `timeout` too.
    if (test.key_lines.contains("timeout")) seconds += result.reference_seconds.value_or(0);
  }
  return std::min(test.timeout, 2s + std::chrono::milliseconds(std::lround(seconds * 10'000)));
}

std::vector<plan::Case> cases_found_in(const plan::PlannedTest& planned, const TestResult& result) {
  std::set<std::string_view> ids;
  for (const plan::Case& each : planned.cases) ids.insert(each.id);
  std::vector<plan::Case> found;
  for (const CaseResult& judged : result.cases) {
    if (!planned.shrink_seed || ids.contains(judged.id)) continue;
    if (auto made = plan::find_case(planned.test, *planned.shrink_seed, judged.id))
      found.push_back(*std::move(made));
  }
  return found;
}

// It comes last among those with its defines.
void add_case(const plan::Case& added, std::vector<plan::Case>& cases) {
  const auto last = std::find_if(cases.rbegin(), cases.rend(),
                                 [&](const auto& each) { return each.defines == added.defines; });
  cases.insert(last.base(), added);
}

}  // namespace

Campaign::Campaign(const std::vector<plan::PlannedTest>& tests, session::Device device,
                   fs::path scratch, Trials& trials)
    : tests_(tests), device_(device), scratch_(std::move(scratch)), trials_(trials) {}

void Campaign::find_mutants(target::AgentClient& agent) {
  sites_ = sources_.emplace(tests_, agent).sites();
  for (const Site& site : sites_) {
    trials_.mutants.push_back(trial_of(site, sources_->text_of(site.file)));
  }
  if (trials_.count(Fate::not_run) > 0) return;
  throw InputError(sites_.empty() ? "no mutants: the tests reach no __global__ or __device__ "
                                    "function with anything to change"
                                  : "no mutants: all are marked `sil: no-mutate`");
}

void Campaign::leave_out(std::size_t test) {
  for (std::size_t i = 0; i < sites_.size(); ++i) {
    std::erase(sites_[i].tests, test);
    if (sites_[i].tests.empty()) trials_.mutants[i].fate = Fate::inactive;
  }
}

std::vector<TestResult> Campaign::check_original() {
  // On copies too, so that a mutant is never blamed for what copying does.
  Site unmutated{.tests = std::vector<std::size_t>(tests_.size())};
  std::iota(unmutated.tests.begin(), unmutated.tests.end(), 0);
  const os::TemporaryFolder folder(scratch_);
  session::Session session({.device = device_});
  const auto prepare = [&](const examine::Agents& agents) {
    machine_ = target::machine_of(agents.target, 1);
    trials_.target = machine_.info.kind;
    device_ = machine_.is_gpu() ? session::Device::gpu : session::Device::cpu;
    find_mutants(agents.target);
  };
  session.lend_agents(prepare, nullptr, stopping_.get_token());
  const auto results = run_until_failure(sources_->copy(unmutated, folder.path()), session);
  const auto is_skipped = [](const TestResult& result) { return result.verdict == Verdict::skip; };
  const bool any_ran = !std::all_of(results.begin(), results.end(), is_skipped);
  for (const TestResult& result : results) {
    if (result.verdict == Verdict::pass || (is_skipped(result) && any_ran)) continue;
    const Finding& finding = result.findings.at(0);
    std::string message = finding.message;
    for (const auto& copy : fs::directory_iterator(folder.path())) {
      boost::algorithm::replace_all(message, copy.path().string() + "/", "/");
    }
    throw InputError(fmt::format(
        "{}:{}: {} must pass before anything is mutated; mend it, or leave it out with --filter\n"
        "{}: {}",
        result.suite, result.line, result.name, name_of(finding.kind), message));
  }
  std::vector<TestResult> skipped;
  for (std::size_t i = 0; i < tests_.size(); ++i) {
    timeouts_.push_back(timeout_for(tests_[i].test, results.at(i)));
    found_.push_back(cases_found_in(tests_[i], results[i]));
    if (!is_skipped(results[i])) continue;
    skipped.push_back(results[i]);
    leave_out(i);
  }
  return skipped;
}

void Campaign::run(const std::function<void(const Trial&)>& on_trial) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;  // Guards these two, and the trials.
  std::size_t published = 0;
  std::exception_ptr problem;
  const auto take_mutants = [&] {
    try {
      for (std::size_t index = 0; (index = next++) < sites_.size();) {
        Trial trial = trials_.mutants[index];
        if (trial.fate != Fate::not_run) continue;
        try_mutant(sites_[index], trial);
        const std::scoped_lock lock(mutex);
        trials_.mutants[index] = std::move(trial);
        while (published < sites_.size() && trials_.mutants[published].fate != Fate::not_run) {
          on_trial(trials_.mutants[published++]);
        }
      }
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!problem) problem = std::current_exception();
      stop();
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (unsigned i = 1; i < machine_.parallel_runs; ++i) helpers.emplace_back(take_mutants);
    take_mutants();
  }
  for (; published < sites_.size(); ++published) on_trial(trials_.mutants[published]);
  if (problem) std::rethrow_exception(problem);
}

void Campaign::try_mutant(const Site& site, Trial& trial) {
  judge(trial, run_mutant(site));
  if (trial.fate != Fate::survived || !site.mutant.conditional) return;
  // Only the preprocessor knows whether the line is compiled at all.
  Site probe = site;
  probe.mutant.replacement = "\n#error\n";
  Trial probed;
  judge(probed, run_mutant(probe));
  if (probed.fate == Fate::survived) trial.fate = Fate::inactive;
}

std::vector<TestResult> Campaign::run_mutant(const Site& site) {
  const os::TemporaryFolder folder(scratch_);
  std::vector<plan::PlannedTest> tests = sources_->copy(site, folder.path());
  double share = 0;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    tests[i].test.timeout = timeouts_[site.tests[i]];
    tests[i].shrink_seed.reset();
    for (const plan::Case& found : found_[site.tests[i]]) add_case(found, tests[i].cases);
    share += schedule::memory_share(tests[i].test, tests[i].cases, machine_);
  }
  const schedule::MemoryBudget::Lease lease(budget_, share);
  session::Session session({.device = device_});
  return run_until_failure(tests, session);
}

std::vector<TestResult> Campaign::run_until_failure(const std::vector<plan::PlannedTest>& tests,
                                                    session::Session& session) {
  RunResult result =
      session.run(tests, {.ends_at_first_failure = true}, nullptr, stopping_.get_token()).result;
  if (result.complete || result.problem == schedule::kEndedAtFailure)
    return std::move(result.tests);
  throw target::TargetLost(result.problem);
}

}  // namespace sil::mutate
