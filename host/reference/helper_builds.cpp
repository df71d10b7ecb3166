#include "host/reference/helper_builds.h"

#include "common/base/digest.h"
#include "host/code/helper_build.h"
#include "host/plan/sources.h"
#include "host/reference/callee.h"
#include "host/reference/fmu_plant.h"
#include "host/target/build_requests.h"
#include "host/target/errors.h"

namespace sil::reference {
using suite::Purpose;

HelperBuilds::HelperBuilds(const plan::PlannedTest& planned, std::span<const plan::Case> cases,
                           code::SourceFiles& files, std::span<const Purpose> purposes)
    : test_(&planned.test), recordings_(planned.recordings) {
  Hasher digest;
  for (const Purpose purpose : purposes) {
    if (!test_->has(purpose)) continue;
    purposes_.push_back(purpose);
    suite::HostFunction function = test_->helpers.at(purpose);
    digest.add_field(files.digest_of(function.file));
    if (function.is_script()) continue;
    try {
      if (function.language == suite::HostFunction::Language::fmu)
        function = write_fmu_plant(*test_, cases);
    } catch (const data::Unusable& unusable) {
      mistake_ = unusable.what();
      continue;
    }
    wanted_[purpose] = code::build_of_helper(*test_, purpose, function, cases[0].defines, files);
    // It slows a reference, and only large integers of our own making call for it.
    if (is_recordable(*test_, purpose) && plan::has_default_integers(*test_))
      wanted_[purpose].flags.emplace_back("-fsanitize=signed-integer-overflow");
    digest.add_field(target::digest_of_build(wanted_[purpose]));
  }
  digest_ = digest.finish();
}

os::Dependencies HelperBuilds::files_expected(bool only_recordable) const {
  os::Dependencies all;
  for (const auto& [purpose, build] : wanted_) {
    if (!only_recordable || is_recordable(*test_, purpose)) all.add(code::files_expected_in(build));
  }
  return all;
}

void HelperBuilds::ask(target::Builds& builds, target::AgentClient& agent) {
  for (const auto& [purpose, build] : wanted_) {
    if (!is_recorded(purpose)) tickets_[purpose] = builds.ask(agent, build);
  }
}

void HelperBuilds::start(target::Builds& builds) const {
  for (const auto& [purpose, ticket] : tickets_) builds.start(ticket);
}

HelperOpens HelperBuilds::await(target::Builds& builds, Tracker& tracker) const {
  if (mistake_) {
    throw target::TestStopped(
        blame(*test_, Purpose::plant,
              {.kind = FindingKind::reference_error, .message = "it " + *mistake_}));
  }
  HelperOpens opens;
  for (const Purpose purpose : purposes_) {
    if (!is_recorded(purpose)) {
      if (test_->helpers.at(purpose).is_script())
        opens.scripts[purpose] = tracker.interpreter_for(purpose);
    } else if (!opens.recording) {
      opens.recording = RecordingFolder(*test_, *recordings_).find(files_expected(true));
      tracker.add(opens.recording->dependencies);
    }
  }
  for (const auto& [purpose, ticket] : tickets_) {
    target::Built built = builds.await(ticket);
    tracker.add(built.files_read);
    if (built.failure) {
      built.failure->message = "it does not build\n" + built.failure->message;
      throw target::TestStopped(blame(*test_, purpose, *built.failure));
    }
    tracker.follow(opens.compiled[purpose] = std::move(built.open));
    if (purpose == Purpose::reference) opens.reference_build = wanted_.at(purpose);
  }
  return opens;
}

}  // namespace sil::reference
