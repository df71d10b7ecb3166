#include "host/session/record.h"

#include "common/base/parallel.h"
#include "common/os/mapping.h"
#include "host/examine/helpers.h"
#include "host/examine/inputs.h"
#include "host/examine/screening.h"
#include "host/reference/recording.h"
#include "host/reference/script_callee.h"
#include "host/target/errors.h"

namespace sil::session {
namespace {
namespace fs = std::filesystem;
using suite::Purpose;

// Cases with the same defines.
struct Group {
  std::span<const plan::Case> cases;
  reference::HelperBuilds builds;
};

std::vector<Purpose> recordable_of(const suite::Test& test) {
  std::vector<Purpose> purposes;
  for (const Purpose purpose : suite::kPurposes) {
    if (reference::is_recordable(test, purpose)) purposes.push_back(purpose);
  }
  return purposes;
}

// Returns the seconds that the reference took.
double record_case(const suite::Test& test, const plan::Case& planned,
                   const examine::Helpers& helpers, os::SharedArena& arena,
                   reference::Recorder& recorder) {
  Tensors inputs = examine::draw_inputs(test, planned, arena);
  if (reference::Callee* prepare = helpers.find(Purpose::prepare)) {
    const Tensors prepared = prepare->call(planned, inputs).outputs;
    recorder.add_prepared(planned, inputs, prepared);
    inputs = helpers.with_prepared(planned, inputs, prepared);
  }
  reference::Callee* reference = helpers.find(Purpose::reference);
  if (reference == nullptr) return 0;
  const reference::Callee::Answer answer = reference->call(planned, inputs);
  const Tensors& want = answer.outputs;
  const verdict::Question question{test, planned, inputs, helpers.arrange(planned, want),
                                   *reference};
  helpers.audit(question);
  recorder.add_wanted(question, want);
  return answer.seconds;
}

void record_cases(const suite::Test& test, std::span<const plan::Case> cases,
                  const examine::Helpers& helpers, os::SharedArena& arena,
                  reference::Recorder& recorder, reference::AddedCases& added) {
  examine::Screening screening(test, helpers);
  for (const plan::Case& each : cases) {
    if (each.is_added() && (added[each.id] = screening.screen(each).omission)) continue;
    try {
      screening.note_times(each, 0, record_case(test, each, helpers, arena, recorder));
    } catch (const target::TestStopped& stopped) {
      if (!screening.excuses(each, stopped.finding)) throw;
      added[each.id] = reference::Omission::unanswered;
    }
  }
}

fs::path record_test(const plan::PlannedTest& planned, const std::vector<Group>& groups,
                     reference::Recorder recorder, target::Builds& builds,
                     target::AgentClient& agent, os::SharedArena& arena,
                     const reference::Script::Tell& tell) {
  const suite::Test& test = planned.test;
  reference::Tracker tracker(test);
  for (const Purpose purpose : recordable_of(test)) {
    if (!test.helpers.at(purpose).is_script()) continue;
    reference::start_afresh(test, purpose, tracker.interpreter_for(purpose),
                            [&agent] { return agent.is_cancelled(); });
  }
  reference::AddedCases added;
  for (const Group& group : groups) {
    tracker.add(group.builds.files_expected(true));
    reference::HelperOpens opens = group.builds.await(builds, tracker);
    opens.tell = tell;
    const examine::Helpers helpers(test, opens, agent, arena);
    record_cases(test, group.cases, helpers, arena, recorder, added);
  }
  const std::optional<os::Dependencies> used = tracker.so_far();
  if (!used) {
    throw data::Unusable(
        "can't be made, since the files that its interpreter opens can't be seen; use one that "
        "is linked dynamically and runs in no sandbox");
  }
  return recorder.finish(*used, added);
}

void record_on(target::AgentClient& agent, const Tests& tests, const fs::path& folder,
               std::uint64_t seed, const OnRecorded& on_test, const reference::Script::Tell& tell) {
  os::SharedArena arena(os::memory_size());
  code::SourceFiles files;
  target::Builds builds(core_count());
  std::vector<std::vector<Group>> groups;
  for (const plan::PlannedTest& planned : tests) {
    std::vector<Group>& of_test = groups.emplace_back();
    for (const auto cases : plan::by_defines(planned.cases)) {
      of_test.push_back({cases, {planned, cases, files, recordable_of(planned.test)}});
      of_test.back().builds.ask(builds, agent);
    }
  }
  builds.start_all();
  for (std::size_t i = 0; i < tests.size(); ++i) {
    const suite::Test& test = tests[i].test;
    Recorded recorded;
    for (const auto& [purpose, function] : test.helpers) {
      if (function.is_script() && !reference::is_recordable(test, purpose))
        recorded.left_out.emplace_back(key_of(purpose));
    }
    try {
      if (!recordable_of(test).empty())
        recorded.file =
            record_test(tests[i], groups[i], {test, folder, seed}, builds, agent, arena, tell);
    } catch (const target::TestStopped& stopped) {
      recorded.error = stopped.finding;
    } catch (const data::Unusable& unusable) {
      recorded.error = {.kind = FindingKind::reference_error,
                        .message = std::string("its recording ") + unusable.what()};
    } catch (const std::bad_alloc&) {
      recorded.error = {.kind = FindingKind::out_of_memory,
                        .message = "its arrays don't fit in memory" + os::under_limits()};
    }
    on_test(tests[i], recorded);
  }
}

}  // namespace

void record(Session& session, const Tests& tests, const fs::path& folder, std::uint64_t seed,
            const OnRecorded& on_test, const reference::Script::Tell& tell,
            const std::stop_token& stop) {
  const auto work = [&](const examine::Agents& agents) {
    record_on(agents.references, tests, folder, seed, on_test, tell);
  };
  session.lend_agents(work, nullptr, stop);
}

}  // namespace sil::session
