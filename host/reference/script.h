#pragma once

#include "host/code/convention.h"
#include "host/reference/interpreter.h"

namespace sil::reference {

// A test's function in Python or MATLAB, and the interpreter that has it.
struct Script {
  // Importing PyTorch from a cold disk takes a good part of it.
  static constexpr std::chrono::minutes kLoadLimit{3};

  const suite::Test& test;
  suite::Purpose purpose;
  std::function<bool()> cancelled;
  std::shared_ptr<Interpreter> interpreter;
  const suite::HostFunction& function = test.helpers.at(purpose);
  code::Convention convention = code::convention_of(test, purpose);
  bool takes_scratch = false;

  [[nodiscard]] bool is_given(const code::Convention::Parameter& parameter) const {
    return parameter.role == suite::Role::value || is_input(parameter.role) ||
           (parameter.role == suite::Role::scratch && takes_scratch);
  }

  // The caller has the interpreter's turn. Throws Interpreter::Failure.
  std::string ask(const std::string& command, const std::string& rest = "",
                  std::chrono::milliseconds limit = kLoadLimit) {
    return interpreter->ask(
        command + '\n' + function.file.filename().string() + '\n' + function.function + '\n' + rest,
        limit, cancelled);
  }
};

}  // namespace sil::reference
