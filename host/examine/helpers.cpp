#include "host/examine/helpers.h"

#include <fmt/core.h>

#include "host/examine/inputs.h"
#include "host/reference/compiled_callee.h"
#include "host/reference/recording.h"
#include "host/reference/retyping.h"
#include "host/reference/script_callee.h"
#include "host/target/errors.h"
#include "host/verdict/compare.h"
#include "host/verdict/indexing.h"

namespace sil::examine {
using suite::Purpose;
using target::TestStopped;

Helpers::Helpers(const suite::Test& test, const reference::HelperOpens& opens,
                 target::AgentClient& agent, os::SharedArena& arena)
    : test_(test), arena_(arena) {
  if (opens.recording) recorded_additions_ = opens.recording->added;
  for (const Purpose purpose : suite::kPurposes) {
    if (opens.recording && reference::is_recordable(test, purpose)) {
      callees_[purpose] = reference::open_recorded(test, purpose, *opens.recording, arena);
    } else if (opens.scripts.contains(purpose)) {
      callees_[purpose] = reference::open_script(
          test, purpose, opens.scripts.at(purpose), arena,
          [&agent] { return agent.is_cancelled(); }, opens.tell);
    } else if (opens.compiled.contains(purpose)) {
      callees_[purpose] =
          reference::open_compiled(test, purpose, agent, opens.compiled.at(purpose), arena);
      if (purpose == Purpose::reference)
        callees_[purpose]->retype_with(
            reference::retyper_for(test, opens.reference_build.value(), agent, arena));
    }
  }
}

reference::Callee* Helpers::find(Purpose purpose) const {
  const auto found = callees_.find(purpose);
  return found == callees_.end() ? nullptr : found->second.get();
}

Tensors Helpers::with_prepared(const plan::Case& planned, Tensors drawn,
                               const Tensors& prepared) const {
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    const suite::Role role = test_.arguments[i].role;
    if (!is_input(role)) continue;
    Tensor made =
        role == suite::Role::in ? prepared[i] : prepared[i].part(0, planned.steps.count());
    if (!same_bits(made, drawn[i])) drawn[i] = std::move(made);
  }
  return drawn;
}

Tensors Helpers::inputs_of(const plan::Case& planned, bool* is_undefined) const {
  Tensors drawn = draw_inputs(test_, planned, arena_);
  reference::Callee* prepare = find(Purpose::prepare);
  if (prepare == nullptr) return drawn;
  const reference::Callee::Answer prepared = prepare->call(planned, drawn);
  if (is_undefined != nullptr) *is_undefined = prepared.is_undefined;
  return with_prepared(planned, drawn, prepared.outputs);
}

verdict::Arrangement Helpers::arrange(const plan::Case& planned, const Tensors& want) const {
  try {
    return {test_, planned, want};
  } catch (const verdict::BadExtent& bad) {
    throw TestStopped({.kind = FindingKind::reference_error,
                       .message = fmt::format("{}:{}: in what is wanted, {}", test_.suite,
                                              test_.line_of("compare"), bad.what()),
                       .case_id = planned.id,
                       .argument = bad.argument});
  }
}

void Helpers::require_told_sizes(const plan::Case& planned, const Tensors& want,
                                 const Tensors& got) const {
  for (std::size_t i = 0; i < want.size(); ++i) {
    if (want[i].box().empty() || !got[i].box().empty()) continue;
    const std::string& name = test_.arguments[i].name;
    throw TestStopped(reference::blame(
        test_, Purpose::reference,
        {.kind = FindingKind::mismatch,
         .message = fmt::format("returns an array for {} that is {}, not {}", name,
                                shape_text(want[i].box()), shape_text(planned.arguments[i].shape)),
         .case_id = planned.id}));
  }
}

void Helpers::audit(const verdict::Question& question) const {
  const Tensors again =
      find(Purpose::reference)->call_again(question.planned, question.inputs).outputs;
  const auto fail = [&](const std::string& what, const std::string& argument) {
    throw TestStopped(
        reference::blame(test_, Purpose::reference,
                         {.kind = FindingKind::unwritten,
                          .message = fmt::format("gives two answers for {}: it does not write it, "
                                                 "reads an `out` or `scratch` array first, "
                                                 "or keeps state",
                                                 what),
                          .case_id = question.planned.id,
                          .argument = argument}));
  };
  for (std::size_t i = 0; i < test_.arguments.size(); ++i) {
    const Tensor& want = question.want(i);
    if (!want) continue;
    try {
      const Tensor second = question.arrangement.arranged(again, i);
      if (same_bits(want, second)) continue;
      // A threaded reference may sum in another order.
      const double slack = is_floating(want.scalar()) ? 1e-3 : 0;
      const auto differing =
          verdict::failing_indices(second, want, {slack * verdict::scale_of(want).rms, slack}, 1);
      if (differing.empty()) continue;
      fail(verdict::Indexing(test_, question.planned, i, question.arrangement.places(i))
               .text_of(differing[0]),
           test_.arguments[i].name);
    } catch (const verdict::BadExtent& bad) {
      fail("the extent of " + bad.argument, bad.argument);
    }
  }
}

}  // namespace sil::examine
