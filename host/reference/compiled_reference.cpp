#include "host/reference/compiled_reference.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/target/errors.h"
#include "host/target/signature.h"
#include "host/verdict/compare.h"
#include "host/verdict/indexing.h"

namespace sil::reference {
namespace {

using namespace std::chrono_literals;
using target::TestStopped;
using verdict::Arithmetic;

constexpr std::uint8_t kNanPoison = 0xFF;
constexpr std::uint8_t kHugePoison = 0x7B;

// A reference may be far slower than the code under test, so its limit grows with the case, and
// `timeout` only raises it.
std::chrono::milliseconds limit_for(const suite::Test& test, const plan::Case& planned) {
  const auto by_size = std::min<std::chrono::milliseconds>(
      10s + std::chrono::milliseconds(planned.total_bytes / 64), 10min);
  return test.key_lines.contains("timeout") ? std::max(by_size, test.timeout) : by_size;
}

bool has_argument(const suite::Test& test, bool (*predicate)(const ElementType&)) {
  return std::any_of(test.arguments.begin(), test.arguments.end(),
                     [&](const suite::Argument& argument) { return predicate(argument.type); });
}

}  // namespace

Finding blame_reference(const suite::Test& test, Finding finding) {
  if (finding.kind == FindingKind::timeout) {
    finding.hints.emplace_back("If it is only slow, a longer `timeout` gives it more time.");
  }
  const bool is_sentence = verdict_of(finding.kind) == Verdict::fail;
  finding.message =
      fmt::format("{}:{}: the reference {}{}{}", test.suite, test.line_of("reference"),
                  test.reference->function, is_sentence ? " " : ": ", finding.message);
  if (finding.kind != FindingKind::out_of_memory && finding.kind != FindingKind::build_error) {
    finding.kind = FindingKind::reference_error;
  }
  return finding;
}

CompiledReference::CompiledReference(const suite::Test& test, target::AgentClient& agent,
                                     const v1::Open& open, os::SharedArena& arena)
    : test_(test), arena_(arena) {
  try {
    executor_ = std::make_unique<target::Executor>(agent, open, arena);
  } catch (const TestStopped& stopped) {
    throw TestStopped(blame_reference(test, stopped.finding));
  }
  choose_variant();
}

void CompiledReference::choose_variant() {
  std::string complaint = fmt::format(
      "{}:{}: no form of the reference {} takes `args`; a template must have one type parameter",
      test_.suite, test_.line_of("reference"), test_.reference->function);
  bool is_first = true;
  for (const v1::Signature& signature : executor_->loaded().signatures()) {
    const auto misfit = target::misfit(test_, "the reference " + test_.reference->function,
                                       signature, target::Fit::widening);
    if (!misfit) signatures_[signature.variant()] = signature;
    if (misfit && std::exchange(is_first, false)) complaint = *misfit;
  }
  if (signatures_.empty()) {
    throw TestStopped({.kind = FindingKind::build_error, .message = complaint});
  }
  // It is many times slower, and double is ample for judging floats.
  const bool has_doubles =
      has_argument(test_, [](const ElementType& type) { return type.scalar == Scalar::f64; });
  if (!has_doubles && signatures_.size() > 1) signatures_.erase(v1::VARIANT_LONG_DOUBLE);
  best_ = signatures_.rbegin()->first;
}

bool CompiledReference::supports(Arithmetic arithmetic) const {
  const auto has_below_best = [&](v1::Variant variant) {
    return variant < best_ && signatures_.contains(variant);
  };
  switch (arithmetic) {
    case Arithmetic::best: return true;
    case Arithmetic::in_float: return has_below_best(v1::VARIANT_FLOAT);
    case Arithmetic::in_double: return has_below_best(v1::VARIANT_DOUBLE);
    default:
      // T does not widen the lanes of vectors and complex numbers.
      return signatures_.size() == 1 || has_argument(test_, [](const ElementType& type) {
               return type.lanes > 1 && is_floating(type.scalar);
             });
  }
}

v1::Run CompiledReference::run_for(Arithmetic arithmetic) const {
  v1::Run run;
  run.set_poison(kNanPoison);
  run.set_placement(v1::Run::BACK);
  run.set_alignment(1);
  run.set_variant(arithmetic == Arithmetic::in_float    ? v1::VARIANT_FLOAT
                  : arithmetic == Arithmetic::in_double ? v1::VARIANT_DOUBLE
                                                        : best_);
  if (arithmetic == Arithmetic::upward) run.set_rounding(v1::Run::UPWARD);
  if (arithmetic == Arithmetic::downward) run.set_rounding(v1::Run::DOWNWARD);
  return run;
}

target::Job CompiledReference::job_with(const plan::Case& planned, const Tensors& inputs,
                                        const v1::Run& run) const {
  const v1::Signature& signature = signatures_.at(run.variant());
  std::vector<Scalar> scalars;
  for (const suite::Argument& argument : test_.arguments) {
    const auto index = static_cast<int>(scalars.size());
    const v1::Parameter& parameter =
        argument.role == suite::Role::result ? signature.result() : signature.parameters(index);
    if (!is_floating(argument.type.scalar) || parameter.kind() != v1::Parameter::NUMBER) {
      scalars.push_back(argument.type.scalar);
    } else {
      scalars.push_back(parameter.scalar() >= v1::SCALAR_F64 ? Scalar::f64 : Scalar::f32);
    }
  }
  target::Job job = target::make_job(test_, planned, inputs, {run}, arena_, scalars);
  job.request.set_timeout_ms(limit_for(test_, planned).count());
  return job;
}

target::Job CompiledReference::job_for(const plan::Case& planned, const Tensors& inputs) const {
  return job_with(planned, inputs, run_for(Arithmetic::best));
}

std::future<std::vector<target::Job>> CompiledReference::submit(std::vector<target::Job> jobs) {
  return executor_->submit(std::move(jobs));
}

CompiledReference::Answer CompiledReference::answer_of(const plan::Case& planned, target::Job job) {
  if (job.results.empty()) job = executor_->run(std::move(job));
  const v1::RunResult& result = job.results[0];
  if (!result.faults().empty()) {
    Finding finding = blame_reference(test_, target::finding_from(result.faults(0)));
    finding.case_id = planned.id;
    if (!result.printed().empty()) finding.message += "\n" + result.printed();
    throw TestStopped(finding);
  }
  latest_seconds_ = result.seconds();
  return {std::move(job.outputs[0]), result.seconds()};
}

void CompiledReference::audit(const plan::Case& planned, const Tensors& inputs,
                              const Tensors& want) {
  v1::Run run = run_for(Arithmetic::best);
  run.set_poison(kHugePoison);
  const Tensors again = answer_of(planned, job_with(planned, inputs, run)).want;
  for (std::size_t i = 0; i < want.size(); ++i) {
    if (!want[i] || same_bits(want[i], again[i])) continue;
    // A threaded reference may sum in another order.
    const double slack = is_floating(want[i].scalar()) ? 1e-3 : 0;
    const auto differing = verdict::failing_indices(
        again[i], want[i], {slack * verdict::scale_of(want[i]).rms, slack}, 1);
    if (differing.empty()) continue;
    throw TestStopped(blame_reference(
        test_, {.kind = FindingKind::unwritten,
                .message = fmt::format("gives two answers for {}: it does not write it, reads an "
                                       "`out` or `scratch` array first, or keeps state",
                                       verdict::Indexing(test_, planned, i).text_of(differing[0])),
                .case_id = planned.id,
                .argument = test_.arguments[i].name}));
  }
}

std::optional<Tensors> CompiledReference::evaluate(const plan::Case& planned, const Tensors& inputs,
                                                   Arithmetic arithmetic) {
  target::Job job = job_with(planned, inputs, run_for(arithmetic));
  // An iteration may never converge in another arithmetic.
  job.request.set_timeout_ms(static_cast<std::uint64_t>(2000 + 50'000 * latest_seconds_));
  job = executor_->run(std::move(job));
  const v1::RunResult& result = job.results[0];
  if (result.faults().empty()) return std::move(job.outputs[0]);
  if (result.faults(0).kind() == v1::Fault::OUT_OF_MEMORY) throw std::bad_alloc();
  return std::nullopt;
}

}  // namespace sil::reference
