#include "target-agent/service/gpu_features.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "common/base/digest.h"
#include "common/base/verbose.h"
#include "common/os/files.h"
#include "common/os/gpu_access.h"
#include "common/os/memo.h"
#include "common/os/resource_limits.h"
#include "common/os/system.h"
#include "target-agent/build/toolkit.h"
#include "target-agent/supervise/worker_pool.h"

namespace sil::service {
namespace {
using machine::Trial;

std::string key_of(const os::Command& worker, const v1::Hello& hello) {
  const v1::Device& gpu = hello.device();
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
  };
  const std::vector<std::string> parts = {gpu.name(),
                                          gpu.pci_address(),
                                          gpu.driver(),
                                          os::stamp_of(hello.driver_file()),
                                          os::stamp_of(worker.arguments.back()),
                                          os::under_limits(),
                                          variable("SIL_GPU_WITHOUT"),
                                          variable("CUDA_LAUNCH_BLOCKING")};
  return digest_of(fmt::format("{}", fmt::join(parts, "\n")));
}

os::Memo memo_of_trials() { return os::Memo(os::cache_folder() / "self-tests"); }

machine::Trials recall(const std::string& key) {
  const auto entry = memo_of_trials().find(key);
  return entry ? machine::trials_in(entry->result) : machine::Trials();
}

void remember(const std::string& key, const machine::Trials& trials) try {
  memo_of_trials().keep(key, {machine::text_of(trials)});
} catch (const std::system_error&) {
  return;  // A build reports a cache that can't be written.
}

bool is_untried(const Trial& trial) { return trial.outcome == Trial::Outcome::untried; }

std::string cupti_library() { return build::find_library("libcupti.so").value_or("").string(); }

std::string advice_on_cupti() {
  const std::string needs_root = "On a Jetson with CUDA 12 or older, CUPTI needs root";
  if (const auto obstacle = os::obstacle_to_profiling())
    return fmt::format(". Also, {}: {}. {}", obstacle->cause, obstacle->fix, needs_root);
  return os::is_tegra() && ::geteuid() != 0 ? ". " + needs_root : "";
}

}  // namespace

GpuFeatures::GpuFeatures(os::Command worker, const v1::Hello& hello, MakeRoom make_room)
    : worker_(std::move(worker)),
      key_(key_of(worker_, hello)),
      is_exclusive_(hello.is_exclusive()),
      make_room_(std::move(make_room)) {}

void GpuFeatures::describe(v1::Description& description, const supervise::Cancelled& cancelled) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::any_of(trials_, is_untried)) trials_.clear();
  recall_or_test(cancelled);
  auto& checks = *description.mutable_device()->mutable_checks();
  for (const Trial& trial : trials_) {
    if (trial.outcome != Trial::Outcome::fails) continue;
    const cuda::FeatureEntry& entry = cuda::entry_of(trial.feature);
    checks.erase(std::remove(checks.begin(), checks.end(), entry.name), checks.end());
    description.add_limitations(fmt::format("This GPU runs without {}: {}. {}", entry.name,
                                            trial.detail, entry.consequence));
  }
  if (const auto untried = std::ranges::find_if(trials_, is_untried); untried != trials_.end())
    description.add_limitations("The checks could not be tried on this GPU: " + untried->detail +
                                ".");
  if (is_exclusive_)
    description.add_limitations("This GPU is in exclusive mode, so one test runs at a time.");
}

void GpuFeatures::prepare(v1::Load& load, const supervise::Cancelled& cancelled) {
  const std::scoped_lock lock(mutex_);
  recall_or_test(cancelled);
  for (const std::string& name : machine::failures_in(trials_)) load.add_lacks(name);
  if (!load.has_meter()) return;
  if (load.meter().without_cupti()) return load.set_no_cupti("events were asked for");
  const std::string path = cupti_library();
  if (!cupti_ || is_untried(*cupti_)) cupti_ = try_cupti(path, false, cancelled);
  if (cupti_->outcome != Trial::Outcome::works) return load.set_no_cupti(cupti_->detail);
  load.set_cupti_path(path);
}

void GpuFeatures::inspect(v1::Inspection& inspection, const supervise::Cancelled& cancelled) {
  const std::scoped_lock lock(mutex_);
  test(cancelled);
  cupti_ = try_cupti(cupti_library(), true, cancelled);
  machine::Trials all = trials_;
  all.push_back(*cupti_);
  for (const Trial& trial : all) {
    v1::Inspection::Item& item = *inspection.add_self_test();
    item.set_name(std::string(cuda::entry_of(trial.feature).name));
    item.set_works(trial.outcome == Trial::Outcome::works);
    item.set_detail(trial.detail);
    if (item.works()) continue;
    item.set_fix(std::string(is_untried(trial) ? "It was not tried. The next run tries it."
                                               : cuda::entry_of(trial.feature).consequence));
  }
}

void GpuFeatures::recall_or_test(const supervise::Cancelled& cancelled) {
  if (trials_.empty()) trials_ = recall(key_);
  if (trials_.empty()) test(cancelled);
}

void GpuFeatures::test(const supervise::Cancelled& cancelled) {
  const verbose::Step step([] { return "trying the checks on the GPU"; });
  std::vector<cuda::Feature> features;
  for (const cuda::FeatureEntry& entry : cuda::kFeatures) {
    if (entry.feature != cuda::Feature::cupti) features.push_back(entry.feature);
  }
  const Turn room = make_room_(cancelled);
  machine::Trials trials = machine::run_self_test(worker_, features, {}, "", cancelled);
  if (cancelled()) throw supervise::DeviceError("cancelled");
  trials_ = std::move(trials);
  if (std::ranges::none_of(trials_, is_untried)) remember(key_, trials_);
}

// Only a success is kept in the cache, since another profiler or a permission may end a failure.
Trial GpuFeatures::try_cupti(const std::string& path, bool anew,
                             const supervise::Cancelled& cancelled) {
  constexpr cuda::Feature kCupti = cuda::Feature::cupti;
  if (path.empty()) return {kCupti, Trial::Outcome::fails, "it is not installed"};
  const std::string key = digest_of(fmt::format("{}\n{}\n{}\n{}", key_, os::stamp_of(path),
                                                ::geteuid(), fmt::join(os::group_names(), ",")));
  if (const machine::Trials known = recall(key); !anew && !known.empty()) return known[0];
  const verbose::Step step([] { return "trying CUPTI"; });
  const Turn room = make_room_(cancelled);
  Trial trial = machine::run_self_test(worker_, {&kCupti, 1}, trials_, path, cancelled).at(0);
  remember(key,
           trial.outcome == Trial::Outcome::works ? machine::Trials{trial} : machine::Trials());
  if (trial.outcome == Trial::Outcome::fails) trial.detail += advice_on_cupti();
  return trial;
}

}  // namespace sil::service
