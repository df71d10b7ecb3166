// What an examination keeps for reports, beyond its findings.
#include "host/examine/examination.h"
#include "host/explain/signals.h"

namespace sil::examine {

explain::Snapshot Examination::snapshot() const {
  explain::Snapshot taken{.case_id = evidence_.question.planned.id};
  const auto add_array = [&](std::size_t argument, const char* suffix, const Tensor& tensor) {
    const verdict::Indexing indexing(evidence_.question.test, evidence_.question.planned, argument);
    Shape shape = indexing.shape();
    const bool is_first_state =
        *suffix == '\0' && evidence_.question.test.arguments[argument].role == suite::Role::inout;
    if (!is_first_state) shape = evidence_.question.planned.steps.before(shape);
    // What lies within an extent is kept as a flat list.
    if (count_of(shape) != tensor.count()) shape = {tensor.count()};
    taken.arrays.push_back({indexing.name() + suffix, shape, tensor});
  };
  for (std::size_t i = 0; i < evidence_.question.inputs.size(); ++i) {
    if (suite::is_input(evidence_.question.test.arguments[i].role))
      add_array(i, "", evidence_.question.inputs[i]);
  }
  for (const Output& output : evidence_.outputs) {
    if (output.judge) add_array(output.argument, ".want", output.judge->want());
    if (!evidence_.job.has_completed(output.run)) continue;
    const bool is_arranged = output.judge && !output.got.empty() && output.got[output.run];
    add_array(
        output.argument, ".got",
        is_arranged ? output.got[output.run] : evidence_.job.outputs[output.run][output.argument]);
    const explain::Snapshot::Array& got = taken.arrays.back();
    const bool is_wrong = output.is_unwritten || (output.is_mismatched());
    if (output.judge && is_wrong && got.tensor.count() == output.judge->want().count()) {
      taken.wrong_outputs.push_back({output.judge->indexing().name(), got.shape, got.tensor,
                                     output.judge->want(), output.judge->bound()});
    }
  }
  return taken;
}

std::vector<KernelUse> Examination::kernels(const target::Built& code) const {
  std::vector<KernelUse> kernels;
  for (const target::LaunchedKernel& launched : evidence_.job.results[0].kernels)
    kernels.push_back(code.use_of(launched, evidence_.question.test.function));
  return kernels;
}

std::vector<Signal> Examination::signals() const {
  std::vector<Signal> signals;
  if (!planned().steps.is_declared()) return signals;
  for (const Output& output : evidence_.outputs) {
    if (!evidence_.job.has_completed(output.run)) continue;
    const bool is_whole = output.judge && !output.judge->indexing().is_cut() &&
                          !output.got.empty() && output.got[output.run];
    explain::add_signals(
        evidence_.question, output.argument,
        is_whole ? output.got[output.run] : evidence_.job.outputs[output.run][output.argument],
        is_whole ? output.judge->want() : Tensor(), signals);
  }
  for (std::size_t i = 0; i < evidence_.question.inputs.size(); ++i) {
    if (evidence_.question.test.arguments[i].role == suite::Role::in)
      explain::add_signals(evidence_.question, i, evidence_.question.inputs[i], {}, signals);
  }
  return signals;
}

}  // namespace sil::examine
