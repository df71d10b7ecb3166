#include "host/reference/script_callee.h"

#include <fmt/format.h>

#include <sstream>

#include "host/reference/interpreter.h"
#include "host/reference/script_values.h"
#include "host/target/convention.h"
#include "host/target/errors.h"

namespace sil::reference {
namespace {
using namespace std::chrono_literals;
using suite::Purpose;
using suite::Role;
using verdict::Arithmetic;
using Parameter = target::Convention::Parameter;
using Failure = Interpreter::Failure;

// Importing PyTorch from a cold disk takes a good part of it.
constexpr auto kLoadLimit = 3min;

bool is_narrow_float(Scalar scalar) { return is_floating(scalar) && scalar != Scalar::f64; }

class ScriptCallee final : public Callee {
 public:
  ScriptCallee(const suite::Test& test, Purpose purpose, os::SharedArena& arena,
               std::function<bool()> cancelled, bool afresh)
      : test_(test),
        purpose_(purpose),
        function_(test.helpers.at(purpose)),
        arena_(arena),
        cancelled_(std::move(cancelled)),
        interpreter_(Interpreter::for_function(function_, purpose == Purpose::plant)),
        convention_(target::convention_of(test, purpose)),
        is_wide_(purpose == Purpose::reference &&
                 function_.language == suite::HostFunction::Language::python &&
                 has_narrow_floats()) {
    const std::scoped_lock turn(interpreter_->turn());
    blaming(nullptr, [&] {
      if (afresh) ask("reset", "", kLoadLimit);
      if (afresh) ask("files", "", kLoadLimit);
      choose_arguments();
    });
  }

  // NumPy is given doubles, unless the function can only do with the declared types, as a network
  // with float weights.
  Answer call(const plan::Case& planned, const Tensors& inputs) override {
    const auto start = std::chrono::steady_clock::now();
    Answer answer;
    blaming(&planned, [&] {
      try {
        answer.outputs = run(planned, inputs, is_wide_, time_limit_for(test_, planned));
      } catch (const Failure& failure) {
        if (!is_wide_ || has_answered_ || !failure.was_raised) throw;
        answer.outputs = run(planned, inputs, is_wide_ = false, time_limit_for(test_, planned));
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
            run_(callee, of_case, given, false, time_limit_for(callee.test_, of_case)) {}
      [[nodiscard]] const Tensors& outputs() const override { return run_.outputs; }
      void step() override {
        callee_.blaming(&planned_, [&] { run_.step(); });
      }

     private:
      ScriptCallee& callee_;
      const plan::Case& planned_;
      Run run_;
    };
    return std::make_unique<Blamed>(*this, planned, inputs);
  }

  [[nodiscard]] bool takes_returned_value() const override { return takes_returned_value_; }

  std::vector<std::filesystem::path> files_used() override {
    const std::scoped_lock turn(interpreter_->turn());
    std::vector<std::filesystem::path> files;
    blaming(nullptr, [&] {
      std::istringstream lines(ask("files", "", kLoadLimit));
      for (std::string line; std::getline(lines, line);) files.emplace_back(line);
    });
    return files;
  }

  [[nodiscard]] bool supports(Arithmetic arithmetic) const override {
    if (arithmetic == Arithmetic::wider)
      return function_.language == suite::HostFunction::Language::octave && has_narrow_floats();
    return arithmetic == Arithmetic::best || (arithmetic == Arithmetic::in_float && is_wide_);
  }

  std::optional<Tensors> evaluate(const plan::Case& planned, const Tensors& inputs,
                                  Arithmetic arithmetic) override {
    try {
      const bool is_wide =
          arithmetic == Arithmetic::wider || (arithmetic == Arithmetic::best && is_wide_);
      return run(planned, inputs, is_wide, probe_limit_for(latest_seconds_));
    } catch (const Failure&) {
      return std::nullopt;
    }
  }

 private:
  // The calls of one case. It has the interpreter to itself.
  class Run {
   public:
    Run(ScriptCallee& callee, const plan::Case& planned, Tensors inputs, bool is_wide,
        std::chrono::milliseconds limit)
        : outputs(callee.test_.arguments.size() + 1),
          callee_(callee),
          test_(callee.test_),
          planned_(planned),
          inputs_(std::move(inputs)),
          is_wide_(is_wide),
          limit_(limit),
          turn_(callee.interpreter_->turn()) {
      for (const Parameter& parameter : callee.convention_.parameters) {
        for (std::size_t i = parameter.first;
             is_output(parameter.role) && i < parameter.first + parameter.count; ++i) {
          outputs[i] = Tensor(callee.arena_, type_of(i, true).scalar,
                              count_of(shape_of(i)) * type_of(i, true).lanes * planned.calls());
        }
      }
    }

    void step() {
      if (planned_.steps > 0 && step_ == 0) callee_.ask("reset", "", kLoadLimit);
      // It may have to be loaded again, which its own limit must not count.
      if (step_ == 0 && (planned_.steps > 0 || !callee_.interpreter_->is_running()))
        callee_.ask("arity", "", kLoadLimit);
      std::string arguments;
      std::string results;
      std::size_t argument_count = 0;
      std::size_t result_count = 0;
      for (const Parameter& parameter : callee_.convention_.parameters) {
        const bool is_given = callee_.is_given(parameter);
        if (is_given) write_argument(parameter, arguments);
        if (is_output(parameter.role))
          write_wish(parameter, is_given ? static_cast<int>(argument_count) : -1, results);
        argument_count += is_given ? 1 : 0;
        result_count += is_output(parameter.role) ? 1 : 0;
      }
      try {
        take_results(callee_.ask(
            "call", fmt::format("{} {}\n", argument_count, result_count) + arguments + results,
            limit_));
      } catch (const Failure& failure) {
        if (planned_.steps == 0) throw;
        throw Failure(failure.kind, fmt::format("at step {} {}", step_, failure.what()),
                      failure.was_raised);
      }
      ++step_;
    }

    Tensors outputs;

   private:
    // A check's verdict comes after the test's arguments.
    [[nodiscard]] Shape shape_of(std::size_t argument) const {
      return argument < test_.arguments.size() ? planned_.arguments[argument].shape : Shape();
    }

    [[nodiscard]] ElementType type_of(std::size_t argument, bool as_output) const {
      if (argument == test_.arguments.size()) return {Scalar::boolean};
      ElementType type = test_.arguments[argument].type;
      if (!is_floating(type.scalar) || (as_output && callee_.purpose_ != Purpose::reference))
        return type;
      type.scalar = as_output || is_wide_ ? Scalar::f64 : std::max(type.scalar, Scalar::f32);
      return type;
    }

    [[nodiscard]] Tensor input_of(const Parameter& parameter, std::size_t argument) const {
      const ElementType declared = test_.arguments[argument].type;
      if (parameter.role == Role::scratch) {
        Tensor zeros(callee_.arena_, declared.scalar,
                     count_of(shape_of(argument)) * declared.lanes);
        std::fill(zeros.bytes().begin(), zeros.bytes().end(), std::byte{0});
        return zeros;
      }
      if (parameter.per_step) return inputs_[argument].part(step_, planned_.calls());
      if (parameter.role != Role::inout || step_ == 0) return inputs_[argument];
      // The code under test keeps such a state in 16 bits, however the reference computes.
      const Tensor carried = outputs[argument].part(step_ - 1, planned_.calls());
      return size_of(declared.scalar) == 2 ? carried.copy_as(declared.scalar) : carried;
    }

    // A line with how many fields it has, its rank and its shape; then the array, or each field's
    // name and array.
    void write_argument(const Parameter& parameter, std::string& to) const {
      Shape outer = parameter.count > 0 ? shape_of(parameter.first) : Shape();
      outer.resize(parameter.rank);
      to += fmt::format("{} {} {}\n", parameter.record ? parameter.count : 0, outer.size(),
                        fmt::join(outer, " "));
      if (parameter.counts_steps) {
        const Tensor number(callee_.arena_, Scalar::u32, 1);
        std::memcpy(number.at(0), &step_, sizeof step_);
        // In MATLAB, arithmetic with an integer would round.
        const bool is_python = callee_.function_.language == suite::HostFunction::Language::python;
        write_array(number, is_python ? Scalar::i32 : Scalar::f64, false, {}, to);
      }
      for (std::size_t i = parameter.first; i < parameter.first + parameter.count; ++i) {
        const suite::Argument& argument = test_.arguments[i];
        if (parameter.record) to += argument.name.substr(parameter.name.size() + 1) + "\n";
        Shape shape = shape_of(i);
        if (argument.type.lanes > 1 && !argument.is_complex()) shape.push_back(argument.type.lanes);
        write_array(input_of(parameter, i), type_of(i, false).scalar, argument.is_complex(), shape,
                    to);
      }
    }

    // A line with how many fields are wanted and which argument it also is, or -1; then their
    // names.
    void write_wish(const Parameter& parameter, int position, std::string& to) const {
      to += fmt::format("{} {}\n", parameter.record ? parameter.count : 0, position);
      for (std::size_t i = parameter.first;
           parameter.record && i < parameter.first + parameter.count; ++i) {
        to += test_.arguments[i].name.substr(parameter.name.size() + 1) + "\n";
      }
    }

    void take_results(const std::string& reply) {
      std::string_view rest = reply;
      std::map<const Parameter*, Shape> boxes;
      for (const Parameter& parameter : callee_.convention_.parameters) {
        for (std::size_t i = parameter.first;
             is_output(parameter.role) && i < parameter.first + parameter.count; ++i) {
          try {
            const Shape box = take_result(parameter, i, read_array(rest));
            if (box != shape_of(i)) boxes[&parameter] = box;
          } catch (const data::Unusable& unusable) {
            const std::string name =
                i < test_.arguments.size() ? test_.arguments[i].name : "its verdict";
            throw Failure(FindingKind::mismatch,
                          fmt::format("returns an array for {} that {}", name, unusable.what()));
          }
        }
      }
      for (const auto& [parameter, box] : boxes) check_covers_extent(*parameter, box);
    }

    // Returns the leading box that it filled: all of it, unless it has an extent.
    Shape take_result(const Parameter& parameter, std::size_t argument,
                      const data::Array& returned) {
      const bool is_complex =
          argument < test_.arguments.size() && test_.arguments[argument].is_complex();
      const data::Array array = data::as_elements(returned, type_of(argument, true), is_complex);
      Shape shape = shape_of(argument);
      const Tensor part = outputs[argument].part(step_, planned_.calls());
      if (data::without_ones(array.shape) == data::without_ones(shape) ||
          (array.bytes.empty() && part.count() == 0)) {
        std::memcpy(part.at(0), array.data(), array.bytes.size());
        return shape;
      }
      const bool may_be_smaller = callee_.purpose_ == Purpose::reference && parameter.comparison &&
                                  !parameter.comparison->extent.empty();
      const std::optional<Shape> box =
          may_be_smaller ? data::leading_box(array.shape, shape) : std::nullopt;
      if (!box)
        throw data::Unusable(
            fmt::format("is {}, not {}", shape_text(returned.shape), shape_text(shape)));
      const Tensor given(callee_.arena_, part.scalar(),
                         array.bytes.size() / size_of(part.scalar()));
      std::memcpy(given.at(0), array.data(), array.bytes.size());
      verdict::place_box(given, *box, part, shape);
      return *box;
    }

    // A bad extent is found when the outputs are arranged.
    void check_covers_extent(const Parameter& parameter, const Shape& box) const try {
      plan::Case one_step = planned_;
      one_step.steps = 0;
      Tensors parts;
      for (const Tensor& output : outputs)
        parts.push_back(output ? output.part(step_, planned_.calls()) : output);
      const Shape extent = verdict::extents_of(test_, one_step, parameter, parts)[0];
      if (const auto gap = verdict::gap_in(box, extent, parameter.name))
        throw Failure(FindingKind::mismatch, *gap);
    } catch (const verdict::BadExtent&) {
      return;
    }

    ScriptCallee& callee_;
    const suite::Test& test_;
    const plan::Case& planned_;
    Tensors inputs_;
    bool is_wide_;
    std::chrono::milliseconds limit_;
    std::scoped_lock<std::mutex> turn_;
    std::uint32_t step_ = 0;
  };

  [[nodiscard]] bool has_narrow_floats() const {
    return std::any_of(test_.arguments.begin(), test_.arguments.end(),
                       [](const suite::Argument& argument) {
                         return is_narrow_float(argument.type.scalar) &&
                                (argument.role == Role::value || is_input(argument.role));
                       });
  }

  [[nodiscard]] bool is_given(const Parameter& parameter) const {
    return parameter.role == Role::value || is_input(parameter.role) ||
           (parameter.role == Role::scratch && takes_scratch_);
  }

  // A helper gets all of `args`, unless it leaves out those that hold nothing for it.
  void choose_arguments() {
    std::istringstream arity(ask("arity", "", kLoadLimit));
    std::size_t least = 0;
    std::size_t most = 0;
    arity >> least >> most;
    const bool may_take_returned =
        purpose_ == Purpose::check && test_.declared.back().role == Role::result;
    const auto count = [&] {
      return static_cast<std::size_t>(
          std::count_if(convention_.parameters.begin(), convention_.parameters.end(),
                        [&](const Parameter& each) { return is_given(each); }));
    };
    const std::size_t without_scratch = count();
    takes_scratch_ = purpose_ != Purpose::reference;
    const std::size_t with_scratch = count();
    if (may_take_returned && with_scratch < most) {
      takes_returned_value_ = true;
      target::add_returned_value(test_, convention_);
    }
    if (count() >= least && count() <= most) return;
    takes_scratch_ = false;
    if (!takes_returned_value_ && without_scratch >= least && without_scratch <= most) return;
    takes_scratch_ = purpose_ != Purpose::reference;
    std::vector<std::string> names;
    for (const Parameter& parameter : convention_.parameters) {
      if (is_given(parameter)) names.push_back(parameter.name);
    }
    throw Failure(FindingKind::mismatch, fmt::format("takes {} arguments, but is given {}: ({})",
                                                     count() < least ? least : most, names.size(),
                                                     fmt::join(names, ", ")));
  }

  Tensors run(const plan::Case& planned, const Tensors& inputs, bool is_wide,
              std::chrono::milliseconds limit) {
    Run calls(*this, planned, inputs, is_wide, limit);
    for (std::size_t step = 0; step < planned.calls(); ++step) calls.step();
    if (purpose_ != Purpose::check) calls.outputs.pop_back();
    return std::move(calls.outputs);
  }

  std::string ask(const char* command, const std::string& rest, std::chrono::milliseconds limit) {
    return interpreter_->ask(fmt::format("{}\n{}\n{}\n", command,
                                         function_.file.filename().string(), function_.function) +
                                 rest,
                             limit, cancelled_);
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
  const suite::HostFunction& function_;
  os::SharedArena& arena_;
  std::function<bool()> cancelled_;
  std::shared_ptr<Interpreter> interpreter_;
  target::Convention convention_;
  // The wanted values come from doubles in place of narrower floats.
  bool is_wide_;
  bool has_answered_ = false;
  bool takes_scratch_ = false;
  bool takes_returned_value_ = false;
  double latest_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Callee> open_script(const suite::Test& test, Purpose purpose,
                                    os::SharedArena& arena, std::function<bool()> cancelled,
                                    bool afresh) {
  return std::make_unique<ScriptCallee>(test, purpose, arena, std::move(cancelled), afresh);
}

}  // namespace sil::reference
