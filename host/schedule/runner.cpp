#include "host/schedule/runner.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/bug.h"
#include "common/base/verbose.h"
#include "host/support/input_error.h"
#include "host/target/errors.h"
#include "host/timing/samples.h"

namespace sil::schedule {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

bool had_worker_killed(const TestResult& test) {
  return std::any_of(test.findings.begin(), test.findings.end(),
                     [](const Finding& finding) { return finding.was_killed; });
}

bool is_loss(const Finding& finding) { return finding.kind == FindingKind::target_lost; }

// The last defence against a false pass.
void assert_pass_is_earned(const TestResult& test) {
  if (test.verdict != Verdict::pass) return;
  assert_that(!test.cases.empty() && test.cases_not_run == 0,
              "a test that passes ran all its cases");
  for (const Finding& finding : test.findings)
    assert_that(verdict_of(finding.kind) < Verdict::error, "a test that passes has no failure");
}

std::string account_of_time(const TestResult& test) {
  double in_code = 0;
  double in_reference = 0;
  for (const CaseResult& each : test.cases) {
    in_code += each.target_seconds.value_or(0);
    in_reference += each.reference_seconds.value_or(0);
  }
  return fmt::format(
      "{}: the test took {:.3f} s, of which it waited {:.3f} s for builds; one execution of each "
      "case took {:.3f} s on the target and {:.3f} s in the reference",
      test.name, test.seconds, test.build_seconds, in_code, in_reference);
}

}  // namespace

Runner::Runner(const std::vector<plan::PlannedTest>& tests, std::vector<Member> members,
               Observer observer, Settings settings, Resumption resumption)
    : tests_(tests),
      observer_(std::move(observer)),
      settings_(std::move(settings)),
      resumption_(std::move(resumption)),
      finished_(tests.size()) {
  for (Member& member : members) seats_.push_back({std::move(member)});
}

Runner::Runner(const std::vector<plan::PlannedTest>& tests, examine::Agents agents,
               Observer observer, Settings settings)
    : Runner(tests, {Member{"", [agents](const auto& /*is_cancelled*/) { return agents; }}},
             std::move(observer), std::move(settings)) {}

Outcome Runner::run() {
  prepare();
  {
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < seats_.size(); ++i)
      others.emplace_back([this, i] { serve(seats_[i]); });
    serve(seats_.at(0));
  }
  const std::scoped_lock lock(mutex_);
  // That is a fault of the machine, which another try may not meet.
  if (killed_on_board_)
    fail_for("the board killed a test's process, most likely for lack of memory", true);
  Outcome outcome = outcome_;
  for (std::size_t i = 0; i < finished_.size() && model_ != nullptr; ++i) {
    if (!finished_[i]) continue;
    if (i >= published_) observer_.test_finished(*finished_[i]);
    outcome.result.tests.push_back(*finished_[i]);
  }
  assert_that(!outcome.result.complete || outcome.result.tests.size() == tests_.size(),
              "a complete run has a result for each test");
  outcome.result.seconds = seconds_since(start_);
  return outcome;
}

RunResult Runner::so_far() const {
  const std::scoped_lock lock(mutex_);
  RunResult result = outcome_.result;
  result.complete = false;
  result.seconds = seconds_since(start_);
  for (const std::optional<TestResult>& test : finished_) {
    if (test) result.tests.push_back(*test);
  }
  return result;
}

void Runner::stop(const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  if (is_over_) return;
  fail_for(reason, false);
  stop_all();
}

void Runner::prepare() {
  const verbose::Step step([] { return "reading the sources"; });
  code::SourceFiles files;
  for (std::size_t index = 0; index < tests_.size(); ++index) {
    std::optional<Recipe>& recipe = recipes_.emplace_back(Recipe(tests_[index], files));
    fingerprints_.push_back(resumption_.fingerprint_of(tests_[index], recipe->code));
    const std::scoped_lock lock(mutex_);
    finished_[index] = resumption_.take(tests_[index].test, fingerprints_.back());
    if (finished_[index]) {
      recipe.reset();
    } else {
      waiting_.insert(index);
    }
  }
}

void Runner::guard(Seat& seat, const std::function<void()>& work) {
  try {
    work();
  } catch (const target::TargetLost& lost) {
    lose(seat, lost.what());
  } catch (const std::exception& error) {
    stop(message_of(error));
  }
}

void Runner::serve(Seat& seat) {
  guard(seat, [&] {
    // After a whole run, an agent that was reached is given the time to end.
    const examine::Agents agents = seat.member.connect([this, &seat] {
      const std::scoped_lock lock(mutex_);
      return is_over_ && !(seat.was_reached && outcome_.result.complete);
    });
    seat.was_reached = true;
    Station station(tests_, recipes_, agents, settings_,
                    {observer_.progress, observer_.arrays_captured,
                     [this](const Coverage& coverage) {
                       const std::scoped_lock lock(mutex_);
                       outcome_.coverage.add(coverage);
                     },
                     [&](const std::string& error) { return lose(seat, error); }, observer_.noted});
    agents.target.connection().on_loss([&](const std::string& why) { lose(seat, why); });
    work_at(seat, station);
    agents.target.connection().on_loss({});
    // Builds that no test waited for would only delay the end.
    station.stop();
    const std::scoped_lock lock(mutex_);
    seat.station = nullptr;
  });
}

void Runner::work_at(Seat& seat, Station& station) {
  {
    const std::scoped_lock lock(mutex_);
    if (is_over_ || seat.loss) return;
    seat.station = &station;
  }
  // The others would wait for ever for the test of a thread that has thrown.
  const auto take = [&] { guard(seat, [&] { take_tests(seat, station); }); };
  guard(seat, [&] {
    // Where others take most tests, most builds would be wasted.
    if (seats_.size() == 1) station.start_all_builds();
    TargetInfo target = station.reach(tests_.size());
    admit(seat, std::move(target), station.limitations());
    std::vector<std::jthread> helpers;
    // A member that is reached first must leave tests for the others.
    const std::size_t share = (tests_.size() + seats_.size() - 1) / seats_.size();
    for (std::size_t i = 1; i < std::min(station.tests_at_once(), share); ++i)
      helpers.emplace_back(take);
    take();
  });
}

void Runner::admit(const Seat& seat, TargetInfo target,
                   const std::vector<std::string>& limitations) {
  const std::scoped_lock lock(mutex_);
  // They are shown once, beside the verdicts.
  for (const std::string& sentence : limitations)
    outcome_.result.notes.push_back(seats_.size() > 1 ? seat.member.name + ": " + sentence
                                                      : sentence);
  if (model_ == nullptr) {
    observer_.target_reached(target);
    model_ = &seat;
    outcome_.result.target = std::move(target);
    return announce_finished();
  }
  const bool is_timed = settings_.measuring.samples();
  const std::string first = timing::likeness_of(outcome_.result.target, is_timed);
  if (const std::string other = timing::likeness_of(target, is_timed); other != first) {
    throw InputError(fmt::format("only like devices can share a run, but {} has {} and {} has {}",
                                 model_->member.name, first, seat.member.name, other));
  }
}

void Runner::take_tests(const Seat& seat, Station& station) {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_over_ || seat.loss || !waiting_.empty(); });
    if (is_over_ || seat.loss) return;
    const std::size_t index = waiting_.extract(waiting_.begin()).value();
    lock.unlock();
    const auto start = Clock::now();
    std::optional<TestResult> result = station.run(index);
    if (result) {
      result->fingerprint = fingerprints_[index];
      result->seconds = seconds_since(start);
      result->ran_on = seat.member.name;
      assert_pass_is_earned(*result);
      verbose::say([&] { return account_of_time(*result); });
    }
    settle(seat, index, std::move(result));
  }
}

void Runner::settle(const Seat& seat, std::size_t index, std::optional<TestResult> result) {
  const std::scoped_lock lock(mutex_);
  changed_.notify_all();
  const std::string& name = seat.member.name;
  const bool is_cut_short =
      !result || std::any_of(result->findings.begin(), result->findings.end(), is_loss);
  const auto moved = moved_from_.find(index);
  if (is_cut_short && !is_over_) {
    if (result && result->verdict == Verdict::fail) {
      // Another try might not meet the same fault.
      std::erase_if(result->findings, is_loss);
      result->notes.push_back(
          fmt::format("It had failed when {} was lost, so it was not run again.", name));
    } else if (!result || moved == moved_from_.end()) {
      moved_from_.emplace(index, name);
      waiting_.insert(index);
      return;
    } else {
      fail_for(fmt::format("{} and {} were both lost while they ran {}, so no other was given it",
                           moved->second, name, result->name),
               true);
    }
  }
  if (!result) return;
  if (moved != moved_from_.end())
    result->notes.push_back(
        fmt::format("It ran again on {}, since {} was lost.", name, moved->second));
  if (seat.station->is_remote() && had_worker_killed(*result)) killed_on_board_ = true;
  finished_[index] = std::move(result);
  announce_finished();
  if (observer_.advanced && published_ < finished_.size()) observer_.advanced();
}

std::optional<Finding> Runner::lose(Seat& seat, const std::string& why) {
  // Our own bug is no loss of the target, and a second try on another must not hide it.
  if (tells_of_bug(why)) stop(why);
  const std::scoped_lock lock(mutex_);
  if (!is_over_ && !seat.loss) {
    seat.loss = why;
    if (seat.station != nullptr) seat.station->stop();
    changed_.notify_all();
    const auto is_lost = [](const Seat& each) { return each.loss.has_value(); };
    if (!std::all_of(seats_.begin(), seats_.end(), is_lost)) {
      note(fmt::format("The run went on without {}: {}", seat.member.name,
                       why.substr(0, why.find('\n'))));
    } else {
      std::vector<std::string> losses;
      losses.reserve(seats_.size());
      for (const Seat& each : seats_) losses.push_back(*each.loss);
      fail_for(fmt::format("{}", fmt::join(losses, "\n")), true);
      stop_all();
    }
  }
  if (!seat.loss) return std::nullopt;
  return Finding{.kind = FindingKind::target_lost, .message = *seat.loss};
}

void Runner::announce_finished() {
  bool has_failed = false;
  for (; published_ < finished_.size() && finished_[published_]; ++published_) {
    observer_.test_finished(*finished_[published_]);
    has_failed |= finished_[published_]->verdict == Verdict::fail;
  }
  if (has_failed && settings_.ends_at_first_failure && published_ < finished_.size()) {
    fail_for(kEndedAtFailure, false);
    stop_all();
  }
  // A member that is still connecting need not.
  if (published_ == finished_.size()) stop_all();
}

void Runner::note(const std::string& text) {
  outcome_.result.notes.push_back(text);
  if (observer_.noted) observer_.noted(text);
}

void Runner::fail_for(const std::string& reason, bool target_lost) {
  if (!std::exchange(outcome_.result.complete, false)) return;
  outcome_.result.problem = reason;
  outcome_.result.target_lost = target_lost;
}

void Runner::stop_all() {
  is_over_ = true;
  for (const Seat& seat : seats_) {
    if (seat.station != nullptr) seat.station->stop();
  }
  changed_.notify_all();
}

}  // namespace sil::schedule
