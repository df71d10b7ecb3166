#include "host/shards/dealing.h"

#include <algorithm>
#include <numeric>

#include "common/base/digest.h"
#include "host/schedule/recipe.h"

namespace sil::shards {
namespace {

// A test that the baseline lacks is taken for a typical one.
std::vector<double> durations_of(const std::vector<plan::PlannedTest>& all,
                                 const timing::Baseline* baseline) {
  std::vector<double> seconds;
  std::vector<double> known;
  for (const plan::PlannedTest& planned : all) {
    const TestResult* before =
        baseline != nullptr ? baseline->find(planned.test.suite, planned.test.name) : nullptr;
    const bool is_known = before != nullptr && before->seconds > 0;
    seconds.push_back(is_known ? before->seconds : 0);
    if (is_known) known.push_back(before->seconds);
  }
  std::sort(known.begin(), known.end());
  std::replace(seconds.begin(), seconds.end(), 0.0, known.empty() ? 1.0 : known[known.size() / 2]);
  return seconds;
}

// Without their paths.
std::set<std::string> file_digests_of(const plan::PlannedTest& planned, code::SourceFiles& files) {
  std::set<std::string> digests;
  os::Dependencies expected;
  for (const schedule::Recipe::Group& group : schedule::Recipe(planned, files).groups) {
    expected.add(code::files_expected_in(group.build));
    expected.add(group.helpers.files_expected(false));
    for (const std::filesystem::path& file : group.build.generated) expected.remove(file);
  }
  for (const auto& file : expected.files()) digests.insert(files.digest_of(file));
  for (const auto& [purpose, helper] : planned.test.helpers)
    digests.insert(files.digest_of(helper.file));
  return digests;
}

}  // namespace

std::vector<unsigned> deal(std::span<const double> seconds, unsigned count) {
  std::vector<std::size_t> order(seconds.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return seconds[a] > seconds[b]; });
  std::vector<double> loads(std::min<std::size_t>(count, seconds.size()));
  std::vector<unsigned> shards(seconds.size());
  for (const std::size_t test : order) {
    const auto least = std::min_element(loads.begin(), loads.end());
    *least += seconds[test];
    shards[test] = least - loads.begin();
  }
  return shards;
}

std::vector<plan::PlannedTest> take_share(const std::vector<plan::PlannedTest>& all,
                                          const timing::Baseline* baseline,
                                          const std::string& settings, Shard& shard) {
  const std::vector<unsigned> shards = deal(durations_of(all, baseline), shard.count);
  code::SourceFiles files;
  Hasher plan;
  plan.add_field(settings);
  std::vector<plan::PlannedTest> share;
  for (std::size_t i = 0; i < all.size(); ++i) {
    plan.add_field(std::to_string(shards[i]))
        .add_field(all[i].test.name)
        .add_field(all[i].test.definition);
    for (const plan::Case& each : all[i].cases) plan.add_field(each.id);
    for (const std::string& digest : file_digests_of(all[i], files)) plan.add_field(digest);
    if (shards[i] + 1 == shard.index) share.push_back(all[i]);
  }
  shard.tests = all.size();
  shard.plan = plan.finish();
  return share;
}

}  // namespace sil::shards
