#include "host/verdict/allowance.h"

#include "common/numbers/number_types.h"
#include "common/numbers/statistics.h"
#include "host/verdict/elementwise.h"
#include "host/verdict/weights.h"

namespace sil::verdict {
namespace {

// Of normally distributed numbers, the root mean square is this times their lowest tenth.
constexpr double kRmsPerLowestTenth = 8;
constexpr double kRoundoffsOfUpdatedValue = 8;

// A smaller update is rounding, as of a transform and its inverse.
constexpr double kSmallestUpdate = 0x1p-20;
constexpr double kLargestSmallUpdate = 0x1p-4;

// In units of the quick bound's floor. Chance cancellation stays below it, whereas a class of small
// numbers that are wrong does not.
constexpr double kMostLeaning = 4;

constexpr std::size_t kQuickSample = 32;
// Outputs for other inputs are cheap up to here.
constexpr std::uint64_t kSmallCaseBytes = std::uint64_t{1} << 20;

std::optional<std::size_t> base_of(const Question& question, std::size_t output,
                                   const Grade& grade) {
  const Tensor& want = question.want(output);
  const Scalar scalar = question.test.arguments[output].type.scalar;
  const double smallest = kSmallestUpdate * grade.roundoff() / kFloatRoundoff;
  const auto arrays = std::ranges::count_if(question.test.arguments, [](const auto& each) {
    return is_input(each.role) && is_floating(each.type.scalar);
  });
  for (std::size_t i = 0; i < question.inputs.size() && !is_narrower_than_float(scalar); ++i) {
    const Tensor& input = question.inputs[i];
    if (!input || input.scalar() != scalar || input.count() != want.count()) continue;
    // Only an `inout` array is known to be updated. Another may be near the output by chance, or
    // because a function of it alone is nearly the identity there.
    if (i != output && (want.count() < kQuickSample || arrays < 2)) continue;
    int lead = 0;
    for_sample(want.count(), kQuickSample, [&](std::size_t k) {
      if (lead < -5) return;
      const double share = std::fabs(input.value(k) / want.value(k) - 1);
      if (share > 0 || arrays < 2) lead += share > smallest && share < kLargestSmallUpdate ? 1 : -1;
    });
    if (lead > 0) return i;
  }
  return std::nullopt;
}

// Of the numbers that are not 0.
double low_size_of(const Tensor& sizes, const Scale& scale) {
  std::vector<double> sample;
  sample.reserve(kQuickSample);
  for_sample(sizes.count(), kQuickSample, [&](std::size_t i) {
    if (const double size = finite_size(sizes.value(i)); size > 0) sample.push_back(size);
  });
  return std::min(scale.rms, kRmsPerLowestTenth * quantile_of(std::move(sample), 0.1));
}

}  // namespace

Allowance::Allowance(const Question& question, std::size_t output, const Scale& scale)
    : question_(question),
      output_(output),
      want_(question.want(output)),
      grade_(question.test, output, question.is_rounded_again(output)),
      base_(base_of(question, output, grade_)),
      sizes_(base_ ? computed(std::minus<>(), want_, question.inputs[*base_]) : want_),
      low_size_(low_size_of(sizes_, scale)),
      prober_(question, output, grade_, base_),
      sampler_(question, output, grade_, prober_, sizes_, base_.has_value()) {
  bound_.ulps = is_narrower_than_float(question.test.arguments[output].type.scalar) ? 0.5 : 0;
  set_quick_bound();
}

void Allowance::set_quick_bound() {
  const double roundoff = grade_.roundoff();
  const double terms = sampler_.terms();
  const double of_operations = grade_.of_operations(roundoff);
  bound_.relative = grade_.of_order(roundoff, terms) +
                    (base_ ? kRoundoffsOfUpdatedValue * roundoff : of_operations);
  bound_.absolute = grade_.absolute();
  bound_.floor_share = std::clamp(grade_.of_terms(roundoff, terms) / 4, of_operations,
                                  of_operations + grade_.of_order(roundoff, terms));
  bound_.floor = bound_.floor_share * low_size_;
  bound_.own = sampler_.allowed();
  if (!base_) return;
  bound_.own = computed([=](double size) { return of_operations * finite_size(size); }, sizes_);
  if (sampler_.allowed()) add_to_own(sampler_.allowed(), 1);
}

void Allowance::set_own_bound(const Tensor& own) {
  bound_ = {.absolute = grade_.absolute(), .ulps = bound_.ulps, .own = own};
}

// Only the full rule can say whether a wide allowance is evidence.
bool Allowance::is_settled_by(const Comparison& comparison) const {
  return comparison.failures == 0 && comparison.leaning <= kMostLeaning * bound_.floor_share &&
         (stage_ != Stage::quick || !sampler_.allowed() || !is_vacuous());
}

bool Allowance::widen(const Comparison& comparison) {
  if (stage_ != Stage::quick) return widen();
  if (take_recorded()) return true;
  if (is_vacuous() || !sampler_.take_one(comparison)) return widen();
  set_quick_bound();
  return true;
}

void Allowance::note_outcome(bool has_passed) {
  if (!has_passed) sampler_.note_failure();
  if (has_passed && stage_ == Stage::quick) sampler_.note_settled();
}

bool Allowance::take_recorded() {
  const auto recorded = question_.model.recorded(question_.planned, question_.inputs, output_);
  if (!recorded) return false;
  stage_ = Stage::full;
  set_own_bound(recorded->allowance);
  drifted_ = recorded->drifted;
  return true;
}

bool Allowance::widen() {
  if (stage_ == Stage::full) return false;
  if (stage_ == Stage::sensitivity) {
    stage_ = Stage::full;
    add_rounding();
  } else if (!take_recorded()) {
    stage_ = Stage::sensitivity;
    // A large case has room for few tensors of doubles.
    bound_.own = {};
    sampler_.drop_samples();
    add_sensitivity();
  }
  return true;
}

void Allowance::widen_fully() {
  while (widen()) {
  }
}

Probed Allowance::probed() && {
  widen_fully();
  return {.allowance = bound_.own, .drifted = drifted_};
}

void Allowance::add_sensitivity() {
  const Prober::Sensitivity moves = prober_.sensitivity();
  const bool is_small = question_.planned.total_bytes <= kSmallCaseBytes;
  const std::vector<Tensor> others =
      prober_.other_outputs(is_small ? Peers::others_wanted(want_.count()) : 1);
  peers_.emplace(want_, others, computed(std::plus<>(), moves.together, moves.apart),
                 Peers::axes_of(question_, output_));

  std::vector<Tensor> samples = {sizes_};
  // What the code under test gives must not widen its own allowance.
  if (!base_ && !question_.model.is_code_under_test())
    samples.insert(samples.end(), peers_->unused().begin(), peers_->unused().end());
  usual_ = peers_->quantiles(samples, kUsualQuantile);

  const double roundoff = grade_.roundoff();
  const double of_operations = grade_.of_operations(roundoff);
  const double of_order = grade_.of_order(roundoff, prober_.fan_in());
  const double of_value = base_ ? kRoundoffsOfUpdatedValue * roundoff : 0;
  // In place, since a large case has room for few tensors of doubles.
  set_own_bound(moves.together);
  assign(
      bound_.own,
      [=](double want, double size, double usual, double together, double apart) {
        return of_operations * (finite_size(size) + kRmsPerUsual * usual) +
               of_value * finite_size(want) +
               std::max({of_order * finite_size(want), together, apart});
      },
      want_, sizes_, usual_, moves.together, moves.apart);
  add_to_own(peers_->quantiles({moves.apart}, kPooledQuantile), kPooledSensitivity);

  // On small numbers, exp(x) - 1 errs as it does on usual ones. That is a fault only if the user
  // says that such numbers occur.
  const Tensor at_unit_scale = prober_.output_at_unit_scale();
  if (at_unit_scale)
    add_to_own(peers_->quantiles({at_unit_scale}, kUsualQuantile),
               kRoundoffsAtUnitScale * roundoff);

  // The part of a double that varies with the inputs may have been computed in float.
  if (!grade_.is_mixed() || others.empty()) return;
  samples.clear();
  for (const Tensor& other : at_unit_scale ? std::vector{at_unit_scale} : others)
    samples.push_back(computed(std::minus<>(), other, want_));
  if (base_) samples = {sizes_};
  add_to_own(peers_->quantiles(samples, kUsualQuantile),
             grade_.of_operations(kFloatRoundoff) * kRmsPerUsual);
}

void Allowance::add_to_own(const Tensor& term, double factor) const {
  assign(
      bound_.own, [factor](double own, double more) { return own + factor * more; }, bound_.own,
      term);
}

void Allowance::add_rounding() {
  const Tensor excess = prober_.usual_noise();
  if (!excess) return;
  if (prober_.fan_in() > kVeryLongSum) drifted_ = prober_.error().in_other_precision;
  const NoiseWeight weight(grade_, base_.has_value(), prober_.fan_in());
  assign(
      excess, [&](double error, double want) { return weight.of_usual(error, finite_size(want)); },
      excess, want_);
  if (const Tensor& directed = prober_.directed_error()) {
    assign(
        excess,
        [&](double known, double error, double want) {
          return std::max(known, weight.of_directed(error, finite_size(want), !drifted_));
        },
        excess, directed, want_);
  }
  add_to_own(excess, 1);
  assign(
      excess, [&](double own, double want) { return weight.for_peers(own, finite_size(want)); },
      excess, want_);
  add_to_own(peers_->quantiles({excess}, kPooledNoiseQuantile), 1);

  // Where the two precisions are near each other, all between them is allowed.
  if (!drifted_) return;
  assign(
      bound_.own,
      [](double own, double want, double drifted) {
        const double distance = finite_size(drifted - want);
        return distance < 4 * own ? own + distance : own;
      },
      bound_.own, want_, drifted_);
}

bool Allowance::allow_drift(const Tensor& got) {
  if (!drifted_) return false;
  bound_.own = computed(
      [](double own, double want, double drifted, double number) {
        const double distance = finite_size(drifted - want);
        const bool is_excused =
            distance >= 4 * own && std::fabs(number - drifted) <= own + distance / 4;
        return is_excused ? 2 * own + 1.25 * distance : own;
      },
      bound_.own, want_, drifted_, got);
  return true;
}

bool Allowance::is_vacuous() const {
  if (stage_ == Stage::quick && !sampler_.allowed()) return false;
  // Values that cancel to nothing are rightly allowed more than their size.
  double smallest_input = INFINITY;
  for (const Tensor& input : question_.inputs) {
    if (!input || input.count() < 2 || !is_floating(input.scalar())) continue;
    if (const double rms = scale_of(input).rms; rms > 0)
      smallest_input = std::min(smallest_input, rms);
  }
  const double negligible =
      std::isinf(smallest_input)
          ? 0
          : smallest_input * std::max(0x1p-10, 4 * grade_.of_operations(grade_.roundoff()));
  int lead = 0;
  for_sample(want_.count(), 1024, [&](std::size_t i) {
    const double size =
        std::max(finite_size(want_.value(i)), usual_ ? kRmsPerUsual * usual_.value(i) : 0);
    if (std::isfinite(want_.value(i)))
      lead += bound_.own.value(i) > std::max(size / 2, negligible) ? 1 : -1;
  });
  return lead > 0;
}

}  // namespace sil::verdict
