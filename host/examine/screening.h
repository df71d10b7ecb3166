#pragma once

#include <optional>
#include <vector>

#include "host/examine/helpers.h"

namespace sil::examine {

// Decides whether an added case is fair to the code under test, before that meets it.
//
// Added cases have inputs of our own making, which may lie outside what the code is meant for: an
// index far beyond its table, a count of two billion, a divisor of zero. The reference is the one
// thing that knows the domain. So it is called first, and a case that it can't answer with defined
// numbers is left out. So is a corner of the ranges that would take too long.
//
// Tell it of every case that has run. Everything here throws what the helpers do.
class Screening {
 public:
  // Both must outlive it.
  Screening(const suite::Test& test, const Helpers& helpers) : test_(test), helpers_(helpers) {}

  struct Outcome {
    // If there is one, the rest is empty.
    std::optional<reference::Omission> omission;
    Tensors inputs;
    // Absent in a test without a reference.
    std::optional<reference::Callee::Answer> answer;
  };
  Outcome screen(const plan::Case& added);

  // Whether an error that has come later is a helper's failure on inputs of our own making.
  [[nodiscard]] bool excuses(const plan::Case& planned, const Finding& error) const {
    return planned.is_added() && error.kind == FindingKind::reference_error &&
           helpers_.recorded_additions() == nullptr;
  }

  // Of one execution by each.
  void note_times(const plan::Case& planned, double on_target, double in_reference);

 private:
  struct Timed {
    plan::Coordinates coordinates;
    std::uint64_t bytes;
    double seconds;
  };

  [[nodiscard]] bool has_time_for(const plan::Case& large) const;
  [[nodiscard]] Outcome ask(const plan::Case& planned) const;
  [[nodiscard]] bool is_defined(const plan::Case& varied, const Tensors& inputs,
                                const reference::Callee::Answer& answer) const;
  [[nodiscard]] bool is_mask(const plan::Case& varied, const Tensors& inputs,
                             const Tensors& outputs) const;
  [[nodiscard]] bool has_numbers(const plan::Case& varied, const Tensors& outputs,
                                 bool must_be_finite) const;
  [[nodiscard]] bool script_overflows(const plan::Case& varied, const Tensors& inputs,
                                      const Tensors& outputs) const;

  const suite::Test& test_;
  const Helpers& helpers_;
  // Only in a test with several ranges.
  std::vector<Timed> timed_;
  std::optional<double> slowest_reference_;
  double seconds_near_corners_ = 0;
  bool hangs_on_wide_integers_ = false;
};

}  // namespace sil::examine
