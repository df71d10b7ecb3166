#include "host/init/signature.h"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "host/suite/words.h"
#include "host/support/input_error.h"

namespace sil::init {

using suite::Role;

Draft start_draft(const Function& function, Types& types) {
  if (function.name == "mexFunction")
    throw Undraftable("a MEX function's signature does not tell its arguments");
  Draft draft{boost::replace_all_copy(function.name, "::", "_")};
  if (!suite::is_identifier(draft.name)) throw Undraftable("its name is not ASCII");
  draft.keys.push_back({function.is_kernel ? "kernel" : "entry", toml_string(types.instance()),
                        !types.is_instance_guessed() ? "" : "its template arguments"});
  const Declarator result = types.resolved(function.result);
  if (result.pointers == 0 && element_type_of(result.type)) draft.result_type = result.type;
  return draft;
}

std::string argument_name(const Declarator& parameter, std::size_t index) {
  return suite::is_identifier(parameter.name) ? parameter.name
                                              : fmt::format("argument{}", index + 1);
}

bool is_stream(const Declarator& parameter) {
  return parameter.pointers == 0 ? parameter.type == "cudaStream_t"
                                 : parameter.type == "void" && parameter.pointers == 1 &&
                                       boost::icontains(parameter.name, "stream");
}

DraftArgument& add_argument(const Declarator& written, Types& types, Draft& draft) {
  const Declarator parameter = types.resolved(written);
  const std::string name = argument_name(parameter, draft.arguments.size());
  if (is_stream(parameter))
    return draft.arguments.emplace_back(DraftArgument{Role::stream, "cudaStream_t", name});
  const unsigned levels = parameter.pointers + (parameter.extents.empty() ? 0 : 1);
  if (levels > 1) throw Undraftable(name + " is a pointer to pointers");
  if (parameter.is_reference && (levels > 0 || !parameter.is_const))
    throw Undraftable(name + " is a reference; wrap the function in one that takes a pointer");
  DraftArgument argument{.name = name, .dimensions = parameter.extents};
  if (levels == 1) argument.role = parameter.is_const ? Role::in : Role::inout;
  const bool is_untyped = parameter.type == "void" && levels == 1;
  if (is_untyped) argument.guessed.emplace_back("type");
  argument.type = types.adopt(is_untyped ? "uint8_t" : parameter.type);
  return draft.arguments.emplace_back(std::move(argument));
}

std::string add_size(Draft& draft, std::string name, const std::string& value) {
  const auto has_name = [&](const auto& other) { return other.name == name; };
  while (std::any_of(draft.arguments.begin(), draft.arguments.end(), has_name) ||
         std::any_of(draft.sizes.begin(), draft.sizes.end(), has_name))
    name += '_';
  draft.sizes.push_back({name, value});
  return name;
}

void finish_draft(const Types& types, Draft& draft) {
  bool has_output = !draft.result_type.empty();
  for (DraftArgument& argument : draft.arguments) {
    has_output |= suite::is_output(argument.role) && !argument.is_null;
    if (argument.role == Role::value && argument.value.empty())
      argument.value = types.example_of(argument.type);
  }
  for (DraftArgument& argument : draft.object) {
    if (argument.value.empty()) argument.value = types.example_of(argument.type);
  }
  if (!has_output) throw Undraftable("it writes to none of its arguments");
  draft.structs = types.structs();
}

// TOML's basic strings are JSON's.
std::string toml_string(const std::string& text) {
  try {
    return nlohmann::json(text).dump();
  } catch (const nlohmann::json::exception&) {
    throw InputError("a suite can't hold this, since it is not UTF-8: " + text);
  }
}

}  // namespace sil::init
