// The walker's calls and launches of the source's own functions.
#include <algorithm>

#include "host/init/symbolic/probes.h"
#include "host/init/symbolic/walker.h"

namespace sil::init {
namespace {

constexpr std::size_t kDeepestCall = 12;
// In tokens. A longer function computes no size.
constexpr std::size_t kLongestHelper = 300;

bool may_launch_or_allocate(const Function& function) {
  return std::ranges::any_of(function.body.code, [](const cxx::Token& token) {
    return token.is({"<<<", "switch"}) || token.text.find("alloc") != std::string_view::npos;
  });
}

}  // namespace

Trace Walker::walk(const Function& function, const std::vector<Value>& template_arguments,
                   const std::vector<Value>& arguments, const std::optional<Launch>& launch) && {
  std::vector<Operand> operands;
  operands.reserve(arguments.size());
  for (const Value& argument : arguments) operands.push_back({argument});
  operands.resize(function.parameters.size());
  try {
    if (launch) {
      enter_kernel(function, template_arguments, operands, *launch);
    } else {
      enter(function, template_arguments, operands);
    }
  } catch (const Exhausted&) {
    // What was not reached may do anything.
    for (TracedArray& array : trace_.arrays) array.escapes = true;
  }
  return std::move(trace_);
}

std::vector<Walker::Operand> Walker::operands_in(std::size_t open) {
  std::vector<Operand> operands;
  for (const cxx::Span item : code().items_of(code().inside(open)))
    operands.push_back(operand_in(item));
  return operands;
}

Walker::Operand Walker::call(const Value& callee, std::size_t open) {
  const std::vector<Operand> arguments = operands_in(open);
  if (callee.name.ends_with("_cast") && arguments.size() == 1) {
    if (callee.template_arguments.empty()) return arguments[0];
    const ValueType& type = callee.template_arguments[0].type;
    // A cast to a reference reads or writes more than the element, as with float4.
    if (arguments[0].address && code()[open - 2] == "&") {
      Value address = *arguments[0].address;
      address.type = type;
      address.type.pointers = 1;
      return element_of(address, integer_value(0));
    }
    return {converted(load(arguments[0]), type)};
  }
  const Function* function = callee.is_type ? nullptr : overload_for(callee, arguments);
  const bool is_modelled = callee.name.starts_with("atomic") || callee.name == "min" ||
                           callee.name == "max" || callee.name.starts_with("make_");
  if (function != nullptr && (!is_modelled || goal_ == Goal::sites)) {
    if (goal_ == Goal::sites) note_site(*function, callee, arguments, {});
    if (goal_ == Goal::accesses || function->body.code.size() < kLongestHelper ||
        may_launch_or_allocate(*function))
      return enter(*function, callee.template_arguments, arguments);
    return {};
  }
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (const Operand& argument : arguments) values.push_back(load(argument));
  return {callee.is_type ? constructed(callee.type, values) : foreign_call(callee, values)};
}

// The cursor is at its `<<<`.
void Walker::launch(const Value& kernel) {
  const std::size_t first = frame_.at + (peek() == "<<<" ? 1 : 2);
  std::size_t close = first;
  while (close < frame_.end && !code().has(close, {">>", ">", "("}))
    close = std::max(close, code()[close].partner) + 1;
  frame_.at = code().after(close + 2);
  std::vector<Value> settings = values_in({first, std::min(close, frame_.end)});
  if (close >= frame_.end || settings.size() < 2) return;
  const auto triple_of = [&](const Value& given) {
    Value value = converted(given, {.name = "dim3"});
    return Triple{tidied(value.fields["x"].number), tidied(value.fields["y"].number),
                  tidied(value.fields["z"].number)};
  };
  const Launch shape{triple_of(settings[0]), triple_of(settings[1]),
                     settings.size() > 2 ? settings[2].number : 0};
  std::vector<Operand> arguments = operands_in(close + 2);
  for (Operand& argument : arguments) argument = {load(argument)};
  const Function* function = overload_for(kernel, arguments);
  if (function != nullptr) note_site(*function, kernel, arguments, shape);
  if (function != nullptr && goal_ == Goal::accesses) {
    enter_kernel(*function, kernel.template_arguments, arguments, shape);
    return;
  }
  for (const Operand& argument : arguments) {
    if (argument.value.array) trace_.arrays[*argument.value.array].escapes = true;
  }
}

const Function* Walker::overload_for(const Value& callee, const std::vector<Operand>& arguments) {
  const Function* best = nullptr;
  int best_fit = 0;
  const auto [first, last] = inventory_.by_name.equal_range(callee.name);
  for (auto each = first; each != last; ++each) {
    const Effort effort(*this);
    const Function& function = inventory_.functions[each->second];
    const std::vector<Declarator>& parameters = function.parameters;
    if (parameters.size() < arguments.size() ||
        (parameters.size() > arguments.size() && parameters[arguments.size()].value.empty()) ||
        std::ranges::count(callers_, &function) > 0 || callers_.size() >= kDeepestCall)
      continue;
    int fit = function.template_parameters.size() >= callee.template_arguments.size() ? 100 : 1;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const ValueType wanted = type_of(parameters[i]);
      const ValueType& given = arguments[i].value.type;
      fit += (wanted.name == given.name ? 1 : 0) + (wanted.pointers == given.pointers ? 1 : 0);
    }
    if (fit > best_fit) best = &function;
    best_fit = std::max(fit, best_fit);
  }
  return best;
}

void Walker::note_site(const Function& callee, const Value& name,
                       const std::vector<Operand>& arguments, const std::optional<Launch>& launch) {
  Site site{&callee,    deduced(callee, name.template_arguments, arguments), {}, {}, launch,
            conditions_};
  const auto note_allocation = [&](const std::string& key, const Value& pointer) {
    if (pointer.array && pointer.number == 0 && trace_.arrays[*pointer.array].allocated.is_known())
      site.allocations[key] = trace_.arrays[*pointer.array].allocated;
  };
  for (const Operand& argument : arguments) {
    const std::string key = std::to_string(site.arguments.size());
    note_allocation(key, argument.value);
    for (const auto& [field, value] : argument.value.fields)
      note_allocation(std::string(key).append(".").append(field), value);
    site.arguments.push_back(argument.value);
  }
  if (launch || !callee.is_on_device) trace_.sites.push_back(std::move(site));
}

// One for each of the template's parameters. Those that can't be told are empty.
std::vector<Value> Walker::deduced(const Function& function, std::vector<Value> given,
                                   const std::vector<Operand>& arguments) {
  const std::size_t written = given.size();
  given.resize(function.template_parameters.size());
  for (std::size_t i = written; i < given.size(); ++i) {
    for (std::size_t at = 0; at < std::min(arguments.size(), function.parameters.size()); ++at) {
      const Declarator& parameter = function.parameters[at];
      ValueType type = arguments[at].value.type;
      if (given[i].is_type || parameter.type != function.template_parameters[i].name ||
          type.name.empty() || type.pointers < parameter.pointers)
        continue;
      type.pointers -= parameter.pointers;
      given[i] = {.type = type, .is_type = true};
    }
  }
  return given;
}

Walker::Operand Walker::enter(const Function& function,
                              const std::vector<Value>& template_arguments,
                              const std::vector<Operand>& arguments, Value* self) {
  const Effort effort(*this);
  const std::vector<Value> chosen = deduced(function, template_arguments, arguments);
  const std::size_t guards = guards_.size();
  Frame outer = std::exchange(
      frame_, {&function, &function.body, 0, 0, variables_.size(), conditions_.size(), {}});
  callers_.push_back(&function);
  if (self != nullptr) {
    for (const auto& [name, value] : self->fields) variables_.push_back({name, value});
  }
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const Declarator& parameter = function.template_parameters[i];
    if (parameter.type != "class" && parameter.type != "typename") {
      const bool is_given = chosen[i].number.is_known() || parameter.value.empty();
      declare(parameter.name, {}, is_given ? chosen[i] : value_of_text(parameter.value));
    } else {
      const ValueType type = chosen[i].is_type
                                 ? chosen[i].type
                                 : type_of({parameter.value.empty() ? "float" : parameter.value});
      variables_.push_back({parameter.name, {.type = type, .is_type = true}});
    }
  }
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const Declarator& parameter = function.parameters[i];
    const Operand given =
        i < arguments.size() ? arguments[i] : Operand{value_of_text(parameter.value)};
    if (parameter.is_reference && !parameter.is_const && (given.address || given.place)) {
      // The name is the caller's variable, whose value may change.
      variables_.push_back({parameter.name, {}, given});
    } else {
      const bool is_container = given.value.array && parameter.type.ends_with('>');
      const ValueType type = is_container ? ValueType() : type_of(parameter);
      const Value value = load(given);
      // A helper's name for a literal does not make that a size.
      if (value.number.constant() && goal_ == Goal::sites) {
        variables_.push_back({parameter.name, converted(value, type)});
      } else {
        declare(parameter.name, type, value);
      }
    }
  }
  for (const auto& [field, text] : function.initialisers) {
    Value value = value_of_text(text);
    for (auto& [name, inner] : value.fields) inner.fields.clear();
    if (self != nullptr) self->fields[field] = std::move(value);
  }
  run_statements({0, function.body.code.size()});
  Alternative result = frame_.results.empty() ? Alternative() : frame_.results.back();
  for (std::size_t i = frame_.results.size(); i > 1; --i)
    result.value = merged(frame_.results[i - 2], result);
  const ValueType type = type_of(function.result);
  callers_.pop_back();
  variables_.resize(frame_.first_variable);
  conditions_.resize(frame_.first_condition);
  guards_.resize(std::min(guards, guards_.size()));
  frame_ = std::move(outer);
  return {converted(result.value, type)};
}

std::optional<Value> Walker::member_call(Value& self, const std::string& name,
                                         const std::vector<Value>& arguments) {
  const std::string owner = plain_name_of(self.type.name);
  steps_left_ -= std::ssize(inventory_.members) / 16;
  const auto found = std::ranges::find_if(inventory_.members, [&](const Function& member) {
    return member.parameters.size() == arguments.size() && member.name.ends_with(name) &&
           member.bare_name() == name && plain_name_of(member.owner) == owner &&
           std::ranges::count(callers_, &member) == 0;
  });
  if (found == inventory_.members.end() || callers_.size() >= kDeepestCall) return std::nullopt;
  std::vector<Operand> operands;
  operands.reserve(arguments.size());
  for (const Value& argument : arguments) operands.push_back({argument});
  return enter(*found, {}, operands, &self).value;
}

void Walker::enter_kernel(const Function& kernel, const std::vector<Value>& template_arguments,
                          const std::vector<Operand>& arguments, const Launch& launch) {
  Device device{launch, {}, {}};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // A block of unknown shape has the usual one.
    Polynomial& threads = device.launch.block[axis];
    if (!threads.is_uniform()) threads = axis == 0 ? 256 : 1;
    Polynomial& blocks = device.launch.grid[axis];
    blocks = largest_value(blocks, guards_);
    if (!blocks.is_known()) blocks = open_limit(std::to_string(++serial_));
    device.block[axis] = blocks == 1 ? 0 : new_variable(blocks - 1);
    device.thread[axis] = threads == 1 ? 0 : new_variable(threads - 1);
  }
  std::optional<Device> outer = std::exchange(device_, std::move(device));
  enter(kernel, template_arguments, arguments);
  device_ = std::move(outer);
}

}  // namespace sil::init
