#include "host/reference/script_callee.h"

#include <fmt/format.h>

#include "host/reference/script_arguments.h"
#include "host/reference/script_run.h"
#include "host/target/errors.h"
#include "host/verdict/elementwise.h"
#include "host/verdict/grade.h"
#include "host/verdict/scale.h"

namespace sil::reference {
namespace {
using suite::Purpose;
using suite::Role;
using verdict::Arithmetic;
using Failure = Interpreter::Failure;

// Jitter wraps each operator of a Python loop in several calls.
constexpr double kJitterSlowdown = 4;

// Code that was written for a generator is full of loops, which Octave may take minutes for.
constexpr std::chrono::hours kOctaveLimit{1};

bool is_narrow_float(Scalar scalar) { return is_floating(scalar) && scalar != Scalar::f64; }

class ScriptCallee final : public Callee {
 public:
  ScriptCallee(const suite::Test& test, Purpose purpose, std::shared_ptr<Interpreter> interpreter,
               os::SharedArena& arena, std::function<bool()> cancelled, Script::Tell tell)
      : test_(test),
        purpose_(purpose),
        arena_(arena),
        script_{test, purpose, std::move(cancelled), std::move(interpreter), std::move(tell)},
        is_wide_(purpose == Purpose::reference &&
                 script_.function.language == suite::HostFunction::Language::python &&
                 has_narrow_floats()) {
    const std::scoped_lock turn(script_.interpreter->turn());
    blaming(nullptr, [&] { takes_returned_value_ = choose_arguments(script_); });
  }

  // NumPy is given doubles, unless the function can only do with the declared types, as a network
  // with float weights.
  Answer call(const plan::Case& planned, const Tensors& inputs) override {
    const auto start = std::chrono::steady_clock::now();
    Answer answer;
    blaming(&planned, [&] {
      try {
        answer.outputs = run(planned, inputs, is_wide_, limit_for(planned));
      } catch (const Failure& failure) {
        if (!is_wide_ || has_answered_ || !failure.was_raised) throw;
        answer.outputs = run(planned, inputs, is_wide_ = false, limit_for(planned));
      }
    });
    has_answered_ = true;
    answer.seconds = latest_seconds_ =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return answer;
  }

  std::unique_ptr<Stepper> begin(const plan::Case& planned, const Tensors& inputs) override {
    class Blamed final : public Stepper {
     public:
      Blamed(ScriptCallee& callee, const plan::Case& of_case, const Tensors& given)
          : callee_(callee),
            planned_(of_case),
            run_(callee.script_, callee.arena_, of_case, given, false,
                 time_limit_for(callee.test_, of_case)) {}
      [[nodiscard]] const Tensors& outputs() const override { return run_.outputs; }
      void step() override {
        callee_.blaming(&planned_, [&] { run_.step(); });
      }

     private:
      ScriptCallee& callee_;
      const plan::Case& planned_;
      ScriptRun run_;
    };
    return std::make_unique<Blamed>(*this, planned, inputs);
  }

  [[nodiscard]] bool takes_returned_value() const override { return takes_returned_value_; }

  [[nodiscard]] bool has_timed_out() const override { return has_timed_out_; }

  [[nodiscard]] bool supports(Arithmetic arithmetic) const override {
    switch (arithmetic) {
      case Arithmetic::best: return true;
      case Arithmetic::in_float: return is_wide_;
      case Arithmetic::wider: return is_octave() && has_narrow_floats();
      case Arithmetic::upward:
      case Arithmetic::downward: return is_octave();
      default: return false;
    }
  }

  std::optional<Tensors> evaluate(const plan::Case& planned, const Tensors& inputs,
                                  Arithmetic arithmetic) override {
    const bool is_wide =
        arithmetic == Arithmetic::wider || (arithmetic == Arithmetic::best && is_wide_);
    return probe(planned, inputs, is_wide,
                 int{arithmetic == Arithmetic::upward} - int{arithmetic == Arithmetic::downward});
  }

  std::optional<Tensors> evaluate_jittered(const plan::Case& planned, const Tensors& inputs,
                                           const verdict::Jitter& jitter) override {
    if (!is_octave()) return probe(planned, inputs, is_wide_, 0, jitter);
    if (jitter.aim == verdict::Jitter::Aim::ties)
      return jitter.draw < 2 ? probe(planned, inputs, false, 0, jitter) : std::nullopt;
    if (jitter.size < verdict::kFloatRoundoff || jitter.draw > 3) return std::nullopt;
    return with_doubles_as_coarse_as(jitter, planned, inputs);
  }

 private:
  [[nodiscard]] bool is_octave() const {
    return script_.function.language == suite::HostFunction::Language::octave;
  }

  // Cases that the suite does not ask for are not worth a long wait.
  [[nodiscard]] std::chrono::milliseconds limit_for(const plan::Case& planned) const {
    const bool is_patient = is_octave() && purpose_ == Purpose::reference && !planned.is_added() &&
                            planned.patience.count() == 0 && !test_.key_lines.contains("timeout");
    return is_patient ? kOctaveLimit : time_limit_for(test_, planned);
  }

  std::optional<Tensors> probe(const plan::Case& planned, const Tensors& inputs, bool is_wide,
                               int direction, const verdict::Jitter& jitter = {}) try {
    const bool is_jittered = jitter.size != 0 && !is_octave();
    if (is_lost_ || (is_jittered && !is_ready_to_jitter_)) {
      // Loading is not to count against the probe's time.
      const std::scoped_lock turn(script_.interpreter->turn());
      script_.ask(is_jittered ? "prepare_jitter" : "arity");
      is_lost_ = false;
      is_ready_to_jitter_ = is_jittered;
    }
    const double seconds = latest_seconds_ * (is_jittered ? kJitterSlowdown : 1);
    return run(planned, inputs, is_wide, probe_limit_for(seconds), direction, jitter);
  } catch (const Failure& failure) {
    is_lost_ = !failure.was_raised;
    has_timed_out_ |= failure.kind == FindingKind::timeout;
    return std::nullopt;
  }

  // Octave's operators can't be made to err by more than a double does. So this magnifies what
  // rounding its doubles one way does, less the drift of a sum and the bias of that rounding.
  std::optional<Tensors> with_doubles_as_coarse_as(const verdict::Jitter& jitter,
                                                   const plan::Case& planned,
                                                   const Tensors& inputs) {
    const std::optional<Tensors> nearest = probe(planned, inputs, true, 0);
    const std::optional<Tensors> one_way =
        probe(planned, inputs, true, jitter.draw % 2 == 0 ? 1 : -1);
    std::optional<Tensors> outputs =
        has_narrow_floats() ? probe(planned, inputs, false, 0) : nearest;
    if (!nearest || !one_way || !outputs) return std::nullopt;
    const double factor = jitter.size / verdict::kDoubleRoundoff / (2 * std::sqrt(jitter.terms));
    for (std::size_t i = 0; i < outputs->size(); ++i) {
      Tensor& output = (*outputs)[i];
      if (!output || !is_floating(output.scalar())) continue;
      // A larger change is a jump, or the rounding of a float.
      const double largest = 0x1p-36 * verdict::scale_of(output).rms;
      const Shape box = output.box();
      output = verdict::computed(
          [=](double value, double a, double b) {
            return std::fabs(a - b) <= largest ? value + factor * (a - b) : value;
          },
          output, (*one_way)[i], (*nearest)[i]);
      output.set_box(box);
    }
    return outputs;
  }

  [[nodiscard]] bool has_narrow_floats() const {
    return std::any_of(test_.arguments.begin(), test_.arguments.end(),
                       [](const suite::Argument& argument) {
                         return is_narrow_float(argument.type.scalar) &&
                                (argument.role == Role::value || is_input(argument.role));
                       });
  }

  Tensors run(const plan::Case& planned, const Tensors& inputs, bool is_wide,
              std::chrono::milliseconds limit, int direction = 0,
              const verdict::Jitter& jitter = {}) {
    ScriptRun calls(script_, arena_, planned, inputs, is_wide, limit);
    calls.direction = direction;
    calls.jitter = jitter;
    for (std::size_t step = 0; step < planned.steps.count(); ++step) calls.step();
    if (purpose_ != Purpose::check) calls.outputs.pop_back();
    return std::move(calls.outputs);
  }

  template <class Work>
  void blaming(const plan::Case* planned, const Work& work) const {
    try {
      work();
    } catch (const Failure& failure) {
      throw target::TestStopped(blame(test_, purpose_,
                                      {.kind = failure.kind,
                                       .message = failure.what(),
                                       .case_id = planned != nullptr ? planned->id : ""}));
    }
  }

  const suite::Test& test_;
  Purpose purpose_;
  os::SharedArena& arena_;
  Script script_;
  // The wanted values come from doubles in place of narrower floats.
  bool is_wide_;
  bool has_answered_ = false;
  // The interpreter has been ended, and the next request starts another.
  bool is_lost_ = false;
  bool is_ready_to_jitter_ = false;
  bool has_timed_out_ = false;
  bool takes_returned_value_ = false;
  double latest_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Callee> open_script(const suite::Test& test, Purpose purpose,
                                    std::shared_ptr<Interpreter> interpreter,
                                    os::SharedArena& arena, std::function<bool()> cancelled,
                                    Script::Tell tell) {
  return std::make_unique<ScriptCallee>(test, purpose, std::move(interpreter), arena,
                                        std::move(cancelled), std::move(tell));
}

void start_afresh(const suite::Test& test, Purpose purpose,
                  std::shared_ptr<Interpreter> interpreter, std::function<bool()> cancelled) try {
  Script script{test, purpose, std::move(cancelled), std::move(interpreter)};
  const std::scoped_lock turn(script.interpreter->turn());
  script.ask("reset");
  script.interpreter->forget_files();
} catch (const Failure& failure) {
  throw target::TestStopped(
      blame(test, purpose, {.kind = failure.kind, .message = failure.what()}));
}

}  // namespace sil::reference
