#include "host/runner/helper_builds.h"

#include "host/reference/fmu_plant.h"
#include "host/reference/recording.h"
#include "host/target/build_requests.h"
#include "host/target/errors.h"
#include "proto/data/digest.h"

namespace sil::runner {
namespace fs = std::filesystem;
using suite::Purpose;

std::set<fs::path> scripts_beside(const fs::path& script) {
  std::set<fs::path> scripts;
  for (const auto& entry : fs::directory_iterator(script.parent_path())) {
    if (entry.path().extension() == script.extension() && entry.is_regular_file())
      scripts.insert(entry.path());
  }
  return scripts;
}

HelperBuilds::HelperBuilds(const PlannedTest& planned, std::span<const plan::Case> cases,
                           target::SourceFiles& files, std::span<const Purpose> purposes)
    : test_(&planned.test) {
  Hasher digest;
  for (const Purpose purpose : purposes) {
    if (!test_->has(purpose)) continue;
    suite::HostFunction function = test_->helpers.at(purpose);
    if (function.is_script()) {
      for (const fs::path& each : scripts_beside(function.file))
        digest.add_field(files.text_of(each));
      continue;
    }
    try {
      if (function.language == suite::HostFunction::Language::fmu)
        function = reference::write_fmu_plant(*test_, cases);
    } catch (const data::Unusable& unusable) {
      mistake_ = unusable.what();
      continue;
    }
    v1::BuildRequest request =
        target::request_for_helper(*test_, purpose, function, cases[0].defines, files);
    digest.add_field(request.SerializeAsString());
    if (!planned.recordings || !reference::is_recordable(*test_, purpose))
      requests_[purpose] = std::move(request);
  }
  digest_ = digest.finish();
}

std::set<fs::path> HelperBuilds::files() const {
  std::set<fs::path> all;
  for (const auto& entry : requests_) {
    for (const v1::SourceFile& file : entry.second.files()) all.insert(file.path());
  }
  return all;
}

void HelperBuilds::ask(target::Builds& builds, target::AgentClient& agent) {
  for (const auto& [purpose, request] : requests_) tickets_[purpose] = builds.ask(agent, request);
}

void HelperBuilds::start(target::Builds& builds) const {
  for (const auto& [purpose, ticket] : tickets_) builds.start(ticket);
}

HelperOpens HelperBuilds::await(target::Builds& builds) const {
  if (mistake_) {
    throw target::TestStopped(
        reference::blame(*test_, Purpose::plant,
                         {.kind = FindingKind::reference_error, .message = "it " + *mistake_}));
  }
  HelperOpens opens;
  for (const auto& [purpose, ticket] : tickets_) {
    const target::Builds::Built built = builds.await(ticket);
    if (built.response.build().empty()) {
      Finding finding = target::finding_from(built.response.fault());
      finding.message = "it does not build\n" + finding.message;
      throw target::TestStopped(reference::blame(*test_, purpose, finding));
    }
    opens[purpose].set_build(built.response.build());
    opens[purpose].mutable_selection()->set_function(built.indices.at(0));
  }
  return opens;
}

}  // namespace sil::runner
