// What an examination keeps for reports, beyond its findings.
#include "host/examine/examination.h"
#include "host/explain/signals.h"
#include "host/timing/samples.h"

namespace sil::examine {

explain::Snapshot Examination::snapshot() const {
  explain::Snapshot taken{.case_id = question_.planned.id};
  const auto add_array = [&](std::size_t argument, const char* suffix, const Tensor& tensor) {
    const verdict::Indexing indexing(question_.test, question_.planned, argument);
    Shape shape = indexing.shape();
    const bool is_first_state =
        *suffix == '\0' && question_.test.arguments[argument].role == suite::Role::inout;
    if (question_.planned.steps > 0 && !is_first_state)
      shape.insert(shape.begin(), question_.planned.steps);
    // What lies within an extent is kept as a flat list.
    if (count_of(shape) != tensor.count()) shape = {tensor.count()};
    taken.arrays.push_back({indexing.name() + suffix, shape, tensor});
  };
  for (std::size_t i = 0; i < question_.inputs.size(); ++i) {
    if (suite::is_input(question_.test.arguments[i].role)) add_array(i, "", question_.inputs[i]);
  }
  for (const Output& output : outputs_) {
    if (output.judge) add_array(output.argument, ".want", output.judge->want());
    if (!completed(output.run)) continue;
    const bool is_arranged = output.judge && !output.got.empty() && output.got[output.run];
    add_array(output.argument, ".got",
              is_arranged ? output.got[output.run] : job_.outputs[output.run][output.argument]);
    const explain::Snapshot::Array& got = taken.arrays.back();
    const bool is_wrong = output.is_unwritten || (output.ruling && output.ruling->mismatch);
    if (output.judge && is_wrong && got.tensor.count() == output.judge->want().count()) {
      taken.wrong_outputs.push_back({output.judge->indexing().name(), got.shape, got.tensor,
                                     output.judge->want(), output.judge->bound()});
    }
  }
  return taken;
}

std::vector<KernelUse> Examination::kernels(const v1::BuildResponse& build) const {
  std::vector<KernelUse> kernels;
  for (const v1::KernelUse& use : job_.results[0].kernels())
    kernels.push_back(timing::kernel_of(use, question_.test.function, build));
  return kernels;
}

std::vector<Signal> Examination::signals() const {
  std::vector<Signal> signals;
  for (const Output& output : outputs_) {
    if (!completed(output.run)) continue;
    const bool is_whole = output.judge && !output.judge->indexing().is_cut() &&
                          !output.got.empty() && output.got[output.run];
    explain::add_signals(
        question_, output.argument,
        is_whole ? output.got[output.run] : job_.outputs[output.run][output.argument],
        is_whole ? output.judge->want() : Tensor(), signals);
  }
  for (std::size_t i = 0; i < question_.inputs.size(); ++i) {
    if (question_.test.arguments[i].role == suite::Role::in)
      explain::add_signals(question_, i, question_.inputs[i], {}, signals);
  }
  return signals;
}

}  // namespace sil::examine
