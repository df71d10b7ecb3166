#pragma once

#include "host/data/array.h"
#include "host/reference/callee.h"
#include "host/reference/script.h"

namespace sil::reference {

// The calls of a script for one case. It has the interpreter to itself.
class ScriptRun {
 public:
  // If it `is_wide`, doubles are given in place of narrower floats. `limit` is for each step.
  ScriptRun(Script& script, os::SharedArena& arena, const plan::Case& planned, Tensors inputs,
            bool is_wide, std::chrono::milliseconds limit);

  // Throws Interpreter::Failure.
  void step();

  Tensors outputs;
  // How its arithmetic is to err. Octave can round up (1) or down (-1).
  int direction = 0;
  verdict::Jitter jitter;

 private:
  using Parameter = code::Convention::Parameter;

  [[nodiscard]] bool is_python() const {
    return script_.function.language == suite::HostFunction::Language::python;
  }
  // A check's verdict comes after the test's arguments.
  [[nodiscard]] Shape shape_of(std::size_t argument) const;
  [[nodiscard]] ElementType type_of(std::size_t argument, bool as_output) const;
  // Its arguments, and then those of its emxArrays, each with the parameter that it belongs to.
  [[nodiscard]] std::vector<std::pair<const Parameter*, std::size_t>> parts_of(
      const Parameter& parameter) const;
  // Whether the function returns it by itself, and not as a field of another output.
  [[nodiscard]] bool is_returned(const Parameter& parameter) const;
  [[nodiscard]] Tensor input_of(const Parameter& parameter, std::size_t argument) const;
  // A line with how many fields it has, its rank and its shape; then the array, or each field's
  // name and array. -1 fields stand for Python's None.
  void write_argument(const Parameter& parameter, std::string& to);
  // A line with how many fields are wanted and which argument it also is, or -1, and perhaps a
  // place and a shape for the result; then the fields' names.
  void write_wish(const Parameter& parameter, int position, std::string& to) const;
  void take_results(const std::string& reply);
  // Returns the leading box that it filled: all of it, unless it has an extent.
  Shape take_result(const Parameter& parameter, std::size_t argument, const data::Array& returned);
  // A bad extent is found when the outputs are arranged.
  void check_covers_extent(const Parameter& parameter, const Shape& box) const;

  Script& script_;
  os::SharedArena& arena_;
  const suite::Test& test_;
  const plan::Case& planned_;
  std::vector<Parameter> given_;
  Tensors inputs_;
  // What the present step's request points to.
  Tensors lent_;
  bool is_wide_;
  std::chrono::milliseconds limit_;
  std::scoped_lock<std::mutex> turn_;
  std::uint32_t step_ = 0;
};

}  // namespace sil::reference
