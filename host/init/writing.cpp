#include "host/init/writing.h"

#include <fmt/format.h>

#include <set>

#include "common/numbers/number_types.h"
#include "host/init/signature.h"
#include "host/suite/declaration.h"

namespace sil::init {
namespace {

using suite::Role;
using Words = std::vector<std::string>;

std::string extents_of(const DraftArgument& argument) {
  std::string text;
  for (const std::string& size : argument.dimensions) text += "[" + size + "]";
  return text;
}

std::string declaration_of(const DraftArgument& argument) {
  if (argument.is_null)
    return toml_string(fmt::format("{}* {} = nullptr", argument.type, argument.name));
  const char* role = argument.role == Role::in      ? "in "
                     : argument.role == Role::out   ? "out "
                     : argument.role == Role::inout ? "inout "
                                                    : "";
  return toml_string(
      fmt::format("{}{} {}{}", role, argument.type, argument.name, extents_of(argument)));
}

std::string marked(const std::string& line, const std::string& guess) {
  return guess.empty() ? line + "\n" : fmt::format("{:<48} # guess: {}\n", line, guess);
}

std::string line_of(const DraftKey& key) {
  return marked(fmt::format("{:<9} = {}", key.name, key.value), key.guess);
}

std::string list_of(const char* key, const std::vector<DraftArgument>& arguments) {
  std::string text = fmt::format("{:<9} = [\n", key);
  for (const DraftArgument& each : arguments)
    text += marked("  " + declaration_of(each) + ",",
                   fmt::format("{}", fmt::join(each.guessed, " and ")));
  return text + "]\n";
}

std::string table_of(const char* key, const Words& entries, const char* guess) {
  return entries.empty() ? ""
                         : line_of({key, fmt::format("{{ {} }}", fmt::join(entries, ", ")), guess});
}

std::string table_of(const Draft& draft, const std::string& skeleton) {
  std::string text = fmt::format("\n[tests.{}]\n", draft.name);
  for (const DraftKey& key : draft.keys) text += line_of(key);
  if (!draft.object.empty()) text += list_of("object", draft.object);
  text += list_of("args", draft.arguments);
  if (!draft.symbols.empty()) text += list_of("symbols", draft.symbols);
  if (!draft.result_type.empty())
    text += line_of({"returns", toml_string(draft.result_type + " returned"),
                     "remove it if that is only a status"});
  text +=
      line_of({"reference",
               toml_string(draft.reference.empty() ? skeleton + ":" + draft.name : draft.reference),
               draft.reference_guess});
  Words params;
  Words inputs;
  for (const DraftKey& size : draft.sizes) params.push_back(size.name + " = " + size.value);
  for (const DraftArgument& each : draft.object) params.push_back(each.name + " = " + each.value);
  for (const DraftArgument& each : draft.arguments) {
    if (!each.value.empty())
      (each.role == Role::value ? params : inputs).push_back(each.name + " = " + each.value);
  }
  return text + table_of("params", params, "all values") +
         table_of("inputs", inputs, "from how they are used");
}

std::vector<DraftStruct> structs_of(std::span<const Draft> drafts) {
  std::vector<DraftStruct> structs;
  std::set<std::string> names;
  for (const Draft& draft : drafts) {
    for (const DraftStruct& each : draft.structs) {
      if (names.insert(each.name).second) structs.push_back(each);
    }
  }
  return structs;
}

// MATLAB's names are not known to a reference.
std::string cpp_type_of(const std::string& type) {
  return suite::is_built_in_type(type) ? suite::parse_field(type + " x", {}).declared.cpp_type
                                       : type;
}

// For the types that a skeleton spells out. A single number that is no field becomes T.
void add_headers(const std::vector<DraftArgument>& arguments, std::set<std::string>& headers,
                 bool are_fields = false) {
  for (const DraftArgument& each : arguments) {
    const std::optional<ElementType> element = element_type_of(each.type);
    if (!element) continue;
    const std::string_view header = number_type(element->scalar).header;
    if (!header.empty() && (are_fields || element->lanes > 1)) headers.emplace(header);
    if (element->lanes > 1)
      headers.insert(cpp_type_of(each.type).ends_with("Complex") ? "cuComplex.h"
                                                                 : "cuda_runtime.h");
  }
}

std::string function_of(const Draft& draft, const std::string& skeleton) {
  bool is_template = false;
  const auto type_of = [&](const std::string& type) {
    const std::optional<ElementType> element = element_type_of(type);
    const bool is_real = element && element->lanes == 1 && is_floating(element->scalar);
    is_template |= is_real;
    return is_real ? "T" : cpp_type_of(type);
  };
  Words parameters;
  for (const auto* list : {&draft.object, &draft.arguments, &draft.symbols}) {
    for (const DraftArgument& each : *list) {
      // A struct brings the arrays of its fields along.
      if (each.role == Role::stream || each.is_null || each.name.find('.') != std::string::npos)
        continue;
      // The template's own name is taken.
      parameters.push_back(fmt::format("{}{}{} {}", each.role == Role::in ? "const " : "",
                                       each.is_enum ? "int" : type_of(each.type),
                                       each.role == Role::value ? "" : "*",
                                       each.name == "T" ? "T_" : each.name));
    }
  }
  const std::string result = draft.result_type.empty() ? "void" : type_of(draft.result_type);
  return fmt::format("\n{}{} {}({}) {{\n  throw std::logic_error({});\n}}\n",
                     is_template ? "template <class T>\n" : "", result, draft.name,
                     fmt::join(parameters, ", "),
                     toml_string(fmt::format("fill in {} in {}", draft.name, skeleton)));
}

}  // namespace

std::string suite_text(std::span<const Draft> drafts, const std::vector<DraftKey>& shared,
                       const std::string& skeleton) {
  std::string text = "# Check each line that is marked as a guess.\n";
  if (!shared.empty()) text += "\n[defaults]\n";
  for (const DraftKey& key : shared) text += line_of(key);
  const std::vector<DraftStruct> structs = structs_of(drafts);
  if (!structs.empty()) text += "\n[types]\n";
  for (const DraftStruct& each : structs) {
    Words fields;
    for (const DraftArgument& field : each.fields) fields.push_back(declaration_of(field));
    text += fmt::format("{} = [{}]\n", each.name, fmt::join(fields, ", "));
  }
  for (const Draft& draft : drafts) text += table_of(draft, skeleton);
  return text;
}

std::string skeleton_text(std::span<const Draft> drafts, const std::string& skeleton) {
  std::set<std::string> headers = {"cmath", "cstddef", "cstdint", "stdexcept"};
  std::string functions;
  for (const Draft& draft : drafts) {
    add_headers(draft.arguments, headers);
    add_headers(draft.symbols, headers);
    if (draft.reference.empty()) functions += function_of(draft, skeleton);
  }
  if (functions.empty()) return "";
  std::string structs;
  for (const DraftStruct& each : structs_of(drafts)) {
    add_headers(each.fields, headers, true);
    structs += fmt::format("\nstruct {} {{\n", each.name);
    for (const DraftArgument& field : each.fields)
      structs +=
          fmt::format("  {} {}{};\n", cpp_type_of(field.type), field.name, extents_of(field));
    structs += "};\n";
  }
  return "// Replace each throw with plain loops that compute the outputs.\n// Arrays are flat, "
         "and T works like double.\n" +
         fmt::format("#include <{}>\n", fmt::join(headers, ">\n#include <")) + structs + functions;
}

}  // namespace sil::init
