#include "target-agent/build/glue_text.h"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "common/cxx/overloads.h"
#include "common/numbers/number_types.h"
#include "common/os/linker_names.h"
#include "proto/wire/arguments.h"

namespace sil::build {
namespace {

template <class Types>
std::string listed(const Types& types) {
  return one_line(fmt::format("{}", fmt::join(types, ", ")));
}

std::string export_of_variable(const std::string& name, int index, GlueForm form) {
  const std::string signature = fmt::format("sil_module::describe_variable<decltype({})>()", name);
  if (form == GlueForm::cubin) {
    return fmt::format(
        "extern \"C\" {{ __device__ const volatile void* sil_kernel_{0} = &{1}; }}\n"
        "extern \"C\" {{ __device__ sil_module::Signature sil_signature_{0} = {2}; }}\n",
        index, name, signature);
  }
  return fmt::format(
      "static void sil_locate_{0}(void**, void* sil_address, sil_module::Context*) "
      "{{ SIL_LOCATE(static_cast<void**>(sil_address), {1}); }}\n"
      "SIL_EXPORT const sil_module::Function sil_function_{0}[sil_module::kVariants] = "
      "{{{{&sil_locate_{0}, {2}}}}};\n",
      index, name, signature);
}

std::string adapter_of(const v1::Function& function, const std::string& name, int index) {
  std::vector<std::string> parameters;
  std::vector<std::string> of_constructor;
  std::vector<std::string> arguments;
  for (const std::string& type : function.parameter_types()) {
    const std::string argument = fmt::format("sil_{}", parameters.size());
    (parameters.size() < function.constructor_parameters() ? of_constructor : arguments)
        .push_back(argument);
    parameters.push_back(fmt::format("{} {}", type, argument));
  }
  std::string start;
  std::string callee = name;
  if (function.call() == v1::Function::AS_MEMBER) {
    const std::string_view type = cxx::qualifier_of(name);
    start = fmt::format(
        "auto*& sil_object = sil_module::kept_object<{0}>(); "
        "if (!sil_object) sil_object = new {0}({1}); ",
        type, listed(of_constructor));
    callee = "sil_object->" + name.substr(type.size() + 2);
  }
  return fmt::format("static auto sil_call_{}({}) {{ {}return {}({}); }}\n", index,
                     listed(parameters), start, callee, listed(arguments));
}

// What declares the types that a library's function may have.
std::string declarations_for(const std::string& types) {
  const auto has = [&](std::string_view word) { return types.find(word) != std::string::npos; };
  std::string text = "#include <cuda_runtime.h>\n";
  for (const NumberType& type : number_types()) {
    if (!type.header.empty() && has(type.cpp_name()))
      text += fmt::format("#include <{}>\n", type.header);
  }
  if (has("std::complex")) text += "#include <complex>\n";
  if (has("_T")) text += "#include <tmwtypes.h>\n";
  constexpr std::string_view kEmx = "emxArray_";
  for (std::size_t at = 0; (at = types.find(kEmx, at)) != std::string::npos;) {
    at += kEmx.size();
    text += fmt::format(
        "#ifndef SIL_EMX_{0}\n#define SIL_EMX_{0}\nstruct emxArray_{0} {{ {0}* data; int* size; "
        "int allocatedSize; int numDimensions; bool canFreeData; }};\n#endif\n",
        types.substr(at, types.find_first_of(" *,&", at) - at));
  }
  return text;
}

}  // namespace

std::string one_line(std::string text) {
  if (text.find_first_of("\r\n") != std::string::npos || text.ends_with('\\')) {
    throw std::invalid_argument("not a single line: " + text);
  }
  return text;
}

std::string naming_of_cuda_numbers() {
  std::string text;
  for (const NumberType& type : number_types()) {
    if (type.header.empty()) continue;
    text += fmt::format(
        "struct {0};\nnamespace sil_module {{ template <> struct ScalarOf< ::{0}> "
        "{{ static constexpr unsigned char kScalar = {1}; }}; }}\n",
        type.cpp_name(), static_cast<int>(type.scalar));
  }
  return text;
}

std::string definition_of_mex_classes() {
  std::string classes = "mxUNKNOWN_CLASS";
  for (const NumberType& type : number_types()) {
    std::string name = boost::to_upper_copy(std::string(type.matlab_class));
    // MATLAB hands the bits of a half to MEX as a uint16, and other small floats follow suit.
    if (is_narrower_than_float(type.scalar)) name = fmt::format("UINT{}", 8 * size_of(type.scalar));
    classes += fmt::format(", mx{}_CLASS", name.empty() ? "UNKNOWN" : name);
  }
  return fmt::format("const mxClassID sil_mex::kClasses[] = {{{}}};\n", classes);
}

std::string export_of(const v1::Function& function, const std::string& name, int index,
                      GlueForm form) {
  if (function.is_variable()) return export_of_variable(name, index, form);
  if (function.call() != v1::Function::BY_ADDRESS) {
    v1::Function adapter = function;
    adapter.clear_call();
    return adapter_of(function, name, index) +
           export_of(adapter, fmt::format("sil_call_{}", index), index, form);
  }
  const std::string types = listed(function.parameter_types());
  if (form == GlueForm::references && name.find('<') == std::string::npos) {
    const std::string qualified = name.starts_with("::") ? name.substr(2) : name;
    return fmt::format(
        "SIL_PROBE_REFERENCE(sil_probe_{0}, {1}, {2}, {3})\n"
        "SIL_EXPORT const sil_module::Function sil_function_{0}[] = "
        "SIL_REFERENCE_VARIANTS(sil_probe_{0});\n",
        index, qualified, name.substr(name.rfind(':') + 1), types);
  }
  const std::string type =
      fmt::format("using sil_type_{} = decltype(sil_module::Choose<{}>::type_of(&{}, 0));\n", index,
                  types, name);
  if (form == GlueForm::cubin) {
    return type + fmt::format(
                      "extern \"C\" {{ __device__ sil_type_{0} sil_kernel_{0} = &{1}; }}\n"
                      "extern \"C\" {{ __device__ sil_module::Signature sil_signature_{0} = "
                      "sil_module::describe(sil_type_{0}()); }}\n",
                      index, name);
  }
  return type + fmt::format(
                    "SIL_EXPORT const sil_module::Function sil_function_{0}[sil_module::kVariants] "
                    "= {{sil_module::Exported<sil_type_{0}, &{1}>::get()}};\n",
                    index, name);
}

std::string naming_of(const v1::Record& record) {
  return fmt::format(
      "namespace sil_module {{ template <> struct RecordOf< ::{}> "
      "{{ static constexpr unsigned kId = {}; }}; }}\n",
      one_line(record.name()), record.id());
}

std::string checks_of(const v1::Record& record) {
  const std::string name = one_line(record.name());
  std::string text;
  for (const v1::Record::Field& field : record.fields()) {
    std::string condition =
        fmt::format("__builtin_offsetof({0}, {1}) == {2} && sizeof({0}::{1}) == {3}", name,
                    one_line(field.name()), field.offset(), field.bytes());
    if (field.scalar() != v1::SCALAR_UNSPECIFIED) {
      condition += fmt::format(
          " && sil_module::{}<decltype({}::{})>({}, {}, {})",
          field.is_pointer() ? "points_to" : "is_made_of", name,
          field.name() +
              (field.type().starts_with("emxArray_") && field.is_pointer() ? "->data" : ""),
          static_cast<int>(field.scalar()), field.lanes(),
          size_of(wire::from_wire(field.scalar())) * field.lanes());
    }
    text += fmt::format(
        "static_assert({}, \"[types] has {}::{} as {} bytes of {} at offset {}, but the source "
        "differs\");\n",
        condition, name, field.name(), field.bytes(),
        one_line(field.type()) + (field.is_pointer() ? "*" : ""), field.offset());
  }
  return text + fmt::format(
                    "static_assert(sizeof({0}) == {1}, \"[types] gives {0} {1} bytes, but the "
                    "source differs\");\n",
                    name, record.bytes());
}

std::string definition_of(const v1::Record& record) {
  std::string fields;
  for (const v1::Record::Field& field : record.fields()) {
    fields += fmt::format("{}{} {}{}; ", field.type(), field.is_pointer() ? "*" : "", field.name(),
                          field.count() == 0 ? "" : fmt::format("[{}]", field.count()));
  }
  const std::size_t scope = one_line(record.name()).rfind("::");
  const bool is_global = scope == std::string::npos;
  const std::string type = fmt::format(
      "struct {} {{ {}}};", record.name().substr(is_global ? 0 : scope + 2), one_line(fields));
  return declarations_for(fields) +
         (is_global ? type
                    : fmt::format("namespace {} {{ {} }}", record.name().substr(0, scope), type)) +
         "\n";
}

// A C++ function's linker name spells its parameters, so those are checked as a source's are. A C
// function is taken at the suite's word.
std::string import_of(const v1::Function& function, int index, std::string_view names) {
  const std::string name = one_line(function.name());
  std::vector<os::CppFunction> all = os::cpp_functions_in(names, name);
  std::vector<os::CppFunction> fitting;
  std::copy_if(all.begin(), all.end(), std::back_inserter(fitting), [&](const auto& candidate) {
    return static_cast<int>(candidate.parameters.size()) == function.parameter_types_size();
  });
  if (fitting.empty() && (all.empty() || os::has_c_name(names, name))) {
    if (names.find(name + '\0') == std::string_view::npos) {
      throw BuildFailure(fmt::format("{}: the library has no function {}", kGlueName, name));
    }
    fitting.push_back(
        {name, {function.parameter_types().begin(), function.parameter_types().end()}});
  }
  if (fitting.empty()) fitting.push_back(all[0]);
  const std::string result =
      function.result_type().empty() ? "void" : one_line(function.result_type());
  std::string text;
  for (const os::CppFunction& overload : fitting) {
    const std::string types = listed(overload.parameters);
    text += declarations_for(fmt::format("{} {}", result, types)) +
            fmt::format("{} sil_import_{}({}) __asm__(\"{}\");\n", result, index, types,
                        overload.symbol);
  }
  return text;
}

}  // namespace sil::build
