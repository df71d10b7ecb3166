// An array that `slices` names may start at any element of a larger one. A case that has passed is
// run again with such arrays moved off their alignment, and must be right then too.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "host/examine/check.h"

namespace sil::examine {
namespace {

// In elements, by parameter.
using Offsets = std::vector<unsigned>;

// A larger case takes the same paths, so it gets only the first pattern and one other.
constexpr std::uint64_t kSmallSliceCase = std::uint64_t{256} << 10;

// Code may look at one pointer and cast another, ask for too little alignment, miscount the
// elements before the first aligned one, or take all arrays to be off by the same amount.
std::vector<Offsets> patterns_for(const code::Convention& convention) {
  const auto& parameters = convention.parameters;
  std::vector<Offsets> patterns;
  const auto add = [&](const auto& offset_of) {
    Offsets offsets(parameters.size());
    for (unsigned i = 0, slice = 0; i < parameters.size(); ++i) {
      if (parameters[i].is_slice && suite::is_array(parameters[i].role))
        offsets[i] = offset_of(slice++, parameters[i].type.bytes());
    }
    const bool moves_any = std::ranges::any_of(offsets, [](unsigned each) { return each > 0; });
    if (moves_any && std::ranges::count(patterns, offsets) == 0) patterns.push_back(offsets);
  };
  add([](unsigned, std::size_t) { return 1; });
  for (unsigned alone = 0; alone < parameters.size(); ++alone)
    add([&](unsigned slice, std::size_t) { return slice == alone ? 1 : 0; });
  add([](unsigned, std::size_t bytes) { return std::max<std::size_t>(8 / bytes, 1); });
  add([](unsigned slice, std::size_t) { return 3 - slice % 3; });
  return patterns;
}

std::string text_of_slices(const code::Convention& convention, const Offsets& offsets) {
  std::vector<std::string> moved;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    if (offsets[i] > 0)
      moved.push_back(fmt::format("{} + {}", convention.parameters[i].name, offsets[i]));
  }
  return fmt::format("{}", fmt::join(moved, ", "));
}

class SliceCheck final : public Check {
 public:
  explicit SliceCheck(const CheckedTest& checked) {
    // Not `deterministic`, since another path may round in another way.
    for (const auto make : {check_of_values, check_of_the_user}) {
      if (std::unique_ptr<Check> judge = make(checked)) judges_.push_back(std::move(judge));
    }
  }

  void conclude(Evidence& evidence) override {
    target::Subject& subject = evidence.subject;
    if (!subject.is_checked())
      return leave_unjudged(evidence, "No slice was tried, since the checks are off.");
    if (!evidence.is_clean() || !evidence.job.has_completed(0)) return;
    const plan::Case& planned = evidence.question.planned;
    std::vector<Offsets> patterns = patterns_for(subject.convention());
    if (patterns.empty())
      return leave_unjudged(evidence, "No slice was tried, since the code takes no such pointer.");
    if (planned.total_bytes > kSmallSliceCase && patterns.size() > 2 && has_tried_all_) {
      const std::size_t other = std::accumulate(planned.id.begin(), planned.id.end(), 0U);
      patterns = {patterns[0], patterns[1 + other % (patterns.size() - 1)]};
    }
    has_tried_all_ = true;
    // One at a time, since each run has outputs of its own.
    for (Offsets& offsets : patterns) {
      target::Run run = evidence.job.runs[0];
      run.slice_offsets = std::move(offsets);
      const target::Job job = subject.run(planned, evidence.question.inputs, {run});
      std::optional<Finding> finding = finding_in(evidence, job);
      if (!finding) continue;
      finding->hints.push_back(fmt::format(
          "The case passes with aligned arrays. It fails with pointers like {}, which `slices` "
          "allows.",
          text_of_slices(subject.convention(), run.slice_offsets)));
      evidence.add(*std::move(finding));
      evidence.job.results.back().worker_lost = job.results[0].worker_lost;
      return;
    }
  }

 private:
  std::optional<Finding> finding_in(Evidence& evidence, const target::Job& job) const try {
    if (const target::Fault* fault = job.results[0].certain_fault()) return fault->finding;
    const auto rejects = [&](const auto& judge) {
      return judge->rejects(evidence, job.outputs[0]);
    };
    if (std::ranges::none_of(judges_, rejects)) return std::nullopt;
    return Finding{.kind = FindingKind::mismatch,
                   .message = "the outputs are wrong when arrays are slices of larger ones"};
  } catch (const verdict::BadExtent& bad) {
    return Finding{.kind = FindingKind::mismatch, .message = bad.what(), .argument = bad.argument};
  }

  Checks judges_;
  bool has_tried_all_ = false;
};

}  // namespace

std::unique_ptr<Check> check_of_slices(const CheckedTest& checked) {
  if (std::ranges::none_of(checked.test.declared, &suite::Declared::is_slice)) return nullptr;
  return std::make_unique<SliceCheck>(checked);
}

}  // namespace sil::examine
