#include "host/runner/rig.h"

#include <algorithm>

#include "host/vectors/draw.h"

namespace sil::runner {
namespace {

// Small cases share a message; a batch of them still fits the processor's cache.
constexpr std::size_t kMostCasesInBatch = 64;
constexpr std::uint64_t kBatchBytes = std::uint64_t{1} << 20;

// A larger batch waits for the one before it, to bound the memory in use.
constexpr std::uint64_t kOverlapBytes = std::uint64_t{256} << 20;

std::size_t batch_length(std::span<const plan::Case> cases) {
  std::size_t length = 1;
  std::uint64_t bytes = cases[0].total_bytes;
  while (length < std::min(cases.size(), kMostCasesInBatch) &&
         (bytes += cases[length].total_bytes) <= kBatchBytes) {
    ++length;
  }
  return length;
}

}  // namespace

Tensors draw_inputs(const suite::Test& test, const plan::Case& planned, os::SharedArena& arena) {
  Tensors inputs(test.arguments.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const ElementType type = test.arguments[i].type;
    const plan::Argument& argument = planned.arguments[i];
    if (!argument.source && argument.value.empty()) continue;
    inputs[i] = Tensor(arena, type.scalar, argument.elements * type.lanes);
    if (argument.source) {
      vectors::draw(*argument.source, type, inputs[i].bytes());
    } else {
      std::copy(argument.value.begin(), argument.value.end(), inputs[i].bytes().begin());
    }
  }
  return inputs;
}

Rig::Rig(const suite::Test& test, const Agents& agents, const Opens& opens,
         const v1::Device& device, os::SharedArena& arena)
    : test_(test), arena_(arena) {
  // The reference's worker starts while the target's loads. A mistake in `args` is shown against
  // the code under test first.
  auto reference_ready = std::async(std::launch::async, [&] {
    if (opens.reference) reference_.emplace(test, agents.references, *opens.reference, arena);
  });
  subject_.emplace(test, agents.target, opens.code, device, arena);
  reference_ready.get();
}

void Rig::run(std::span<const plan::Case> cases, const OnCase& on_case) {
  std::optional<Batch> running;
  while (running || !cases.empty()) {
    std::optional<Batch> next;
    if (!cases.empty() && (!running || cases[0].total_bytes <= kOverlapBytes)) {
      next = submit(cases.first(batch_length(cases)));
      cases = cases.subspan(next->cases.size());
    }
    if (running && !examine(*std::move(running), on_case)) return;
    running = std::move(next);
  }
}

Rig::Batch Rig::submit(std::span<const plan::Case> cases) {
  std::vector<target::Job> for_target;
  std::vector<target::Job> for_reference;
  for (const plan::Case& planned : cases) {
    const Tensors inputs = draw_inputs(test_, planned, arena_);
    for_target.push_back(subject_->job_for(planned, inputs));
    if (reference_) for_reference.push_back(reference_->job_for(planned, inputs));
  }
  Batch batch{cases};
  if (reference_) batch.on_reference = reference_->submit(std::move(for_reference));
  batch.on_target = subject_->submit(std::move(for_target));
  return batch;
}

bool Rig::examine(Batch batch, const OnCase& on_case) {
  std::vector<target::Job> on_target = batch.on_target.get();
  std::vector<target::Job> on_reference;
  if (reference_) on_reference = batch.on_reference.get();
  for (std::size_t i = 0; i < batch.cases.size(); ++i) {
    const plan::Case& planned = batch.cases[i];
    reference::CompiledReference::Answer answer;
    if (reference_) answer = reference_->answer_of(planned, std::move(on_reference[i]));
    const verdict::Question question{
        test_, planned, on_target[i].inputs, reference_ ? answer.want : expected_values(planned),
        reference_ ? static_cast<verdict::Model&>(*reference_) : *subject_};
    Examination examination(*subject_, question, std::move(on_target[i]));
    if (reference_ && examination.doubts_want()) {
      reference_->audit(planned, question.inputs, question.want);
    }
    CaseResult result = examination.result();
    if (reference_) result.reference_seconds = answer.seconds;
    if (!on_case(examination, std::move(result))) return false;
  }
  return true;
}

Tensors Rig::expected_values(const plan::Case& planned) const {
  Tensors want(test_.arguments.size());
  for (std::size_t i = 0; i < want.size(); ++i) {
    if (!planned.arguments[i].expected) continue;
    ElementType type = test_.arguments[i].type;
    if (is_floating(type.scalar)) type.scalar = Scalar::f64;
    want[i] = Tensor(arena_, type.scalar, planned.arguments[i].elements * type.lanes);
    vectors::draw(*planned.arguments[i].expected, type, want[i].bytes());
  }
  return want;
}

}  // namespace sil::runner
