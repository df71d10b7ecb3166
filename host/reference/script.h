#pragma once

#include "host/code/convention.h"
#include "host/reference/interpreter.h"

namespace sil::reference {

// A test's function in Python or MATLAB, and the interpreter that has it.
struct Script {
  // Importing PyTorch from a cold disk takes a good part of it.
  static constexpr std::chrono::minutes kLoadLimit{3};

  // Gets a sentence now and then while a request takes long. It may be empty.
  using Tell = std::function<void(const std::string&)>;

  const suite::Test& test;
  suite::Purpose purpose;
  std::function<bool()> cancelled;
  std::shared_ptr<Interpreter> interpreter;
  Tell tell;
  const suite::HostFunction& function = test.helpers.at(purpose);
  code::Convention convention = code::convention_of(test, purpose);
  bool takes_scratch = false;

  // In the order in which it takes them.
  [[nodiscard]] std::vector<code::Convention::Parameter> given() const {
    if (function.arguments) return code::taken_by_reference(test);
    std::vector<code::Convention::Parameter> all = convention.parameters;
    std::erase_if(all, [&](const code::Convention::Parameter& each) {
      return each.holder || (each.role != suite::Role::value && !is_input(each.role) &&
                             (each.role != suite::Role::scratch || !takes_scratch));
    });
    return all;
  }

  // The caller has the interpreter's turn. Throws Interpreter::Failure.
  std::string ask(const std::string& command, const std::string& rest = "",
                  std::chrono::milliseconds limit = kLoadLimit);
};

}  // namespace sil::reference
