#include "host/guide/search.h"

#include <algorithm>
#include <set>

#include "host/guide/pursuit.h"
#include "host/target/errors.h"

namespace sil::guide {
namespace {

// Each costs calls of the reference.
constexpr std::size_t kMostJudgedFinds = 64;

class Searcher : Search {
 public:
  Searcher(const Search& with, Reach& reach, const examine::Rig::OnCase& on_case)
      : Search(with), reach_(reach), on_case_(on_case), scout_(test, rig, arena) {}

  void run() {
    while (goes_on() && !scout_.is_spent()) {
      const std::vector<Goal> goals = untried_goals();
      if (goals.empty()) return;
      const Goal goal = goals.front();
      tried_.insert(goal);
      scout_.turn_to(goal, goals);
      for (const plan::Case& start : reach_.starts_for(goal.condition)) {
        for (const plan::Case& found : pursue({test, seed, reach_, scout_, arena, goal}, start))
          judge(found);
        for (const plan::Case& faulty : scout_.take_faulty()) judge(faulty);
        if (!reach_.is_open(goal) || !goes_on()) break;
      }
    }
  }

 private:
  [[nodiscard]] bool goes_on() const {
    return !has_ended_ && !stopping && rig.traced() != nullptr && judged_.size() < kMostJudgedFinds;
  }

  // The last first: the operands of an `&&` follow it, and say more than it does.
  [[nodiscard]] std::vector<Goal> untried_goals() const {
    std::vector<Goal> goals = reach_.open_goals();
    std::erase_if(goals, [&](Goal goal) { return tried_.contains(goal); });
    std::ranges::reverse(goals);
    return goals;
  }

  void judge(const plan::Case& found) {
    if (!goes_on() || !judged_.insert(found.id).second) return;
    try {
      rig.run({&found, 1}, [&](examine::Examination& examination, CaseResult result) {
        const Verdict verdict = result.verdict;
        if (verdict != Verdict::pass && verdict != Verdict::fail) return true;
        reach_.add(found, examination.traced_runs(), true);
        has_ended_ = !on_case_(examination, std::move(result)) || verdict == Verdict::fail;
        return true;
      });
    } catch (const target::TestStopped& stopped) {
      if (stopped.finding.kind != FindingKind::reference_error) throw;
    }
  }

  Reach& reach_;
  const examine::Rig::OnCase& on_case_;
  Scout scout_;
  std::set<Goal> tried_;
  std::set<std::string> judged_;
  bool has_ended_ = false;
};

}  // namespace

bool may_search(const suite::Test& test) {
  return test.has(suite::Purpose::reference) && !test.has(suite::Purpose::plant);
}

void search(const Search& with, Reach& reach, const examine::Rig::OnCase& on_case) {
  Searcher(with, reach, on_case).run();
}

}  // namespace sil::guide
