#include "target-agent/build/glue.h"

#include <fmt/format.h>

#include "target-agent/os/files.h"

namespace sil::build {
namespace {
namespace fs = std::filesystem;

const std::string& one_line(const std::string& text) {
  if (text.find_first_of("\r\n") != std::string::npos || text.ends_with('\\')) {
    throw std::invalid_argument("not a single line: " + text);
  }
  return text;
}

// Defines are written here rather than passed as flags: nvcc hands those to a shell and splits them
// at commas, and they would also reach into our headers and CUDA's.
std::string inclusion(const v1::BuildRequest& request, const fs::path& source) {
  if (one_line(source.string()).find('"') != std::string::npos) {
    throw BuildFailure("a compiler can't include a path with a quotation mark: " + source.string());
  }
  std::string text = "#ifndef __declspec\n#define __declspec(attribute)\n#endif\n";
  for (const std::string& define : request.defines()) {
    const std::size_t equals = one_line(define).find('=');
    text += fmt::format("#define {} {}\n", define.substr(0, equals),
                        equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  return text + fmt::format("#include \"{}\"\n#line 1 \"{}\"\n", source.string(), kGlueName);
}

std::string types_of(const v1::Function& function) {
  return one_line(fmt::format("{}", fmt::join(function.parameter_types(), ", ")));
}

std::string export_of(const std::string& name, const std::string& types, int index, GlueForm form) {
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

// C has no templates to read a signature with. Its function is called from one that has the
// expected types, and the C compiler checks that call.
struct Forwarder {
  std::string name;
  std::string declaration;
  std::string definition;
};

Forwarder forward_to_c(const v1::Function& function, int index) {
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (std::string type : function.parameter_types()) {
    if (type.starts_with("const ")) type.erase(0, 6);
    arguments.push_back(fmt::format("sil_{}", arguments.size()));
    parameters.push_back(one_line(type) + " " + arguments.back());
  }
  const bool returns = !one_line(function.result_type()).empty();
  Forwarder forwarder{fmt::format("sil_forward_{}", index)};
  forwarder.declaration = fmt::format("{} {}({})", returns ? function.result_type() : "void",
                                      forwarder.name, fmt::join(parameters, ", "));
  forwarder.definition =
      fmt::format("{} {{ {}{}({}); }}\n", forwarder.declaration, returns ? "return " : "",
                  function.name(), fmt::join(arguments, ", "));
  return forwarder;
}

constexpr std::string_view kStrictC =
    "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n"
    "#pragma GCC diagnostic error \"-Wimplicit-function-declaration\"\n"
    "#pragma GCC diagnostic error \"-Wincompatible-pointer-types\"\n"
    "#pragma GCC diagnostic error \"-Wint-conversion\"\n"
    "#pragma GCC diagnostic error \"-Wfloat-conversion\"\n"
    "#pragma GCC diagnostic error \"-Wpointer-sign\"\n";

std::string preamble(GlueForm form) {
  return fmt::format("#include <stddef.h>\n#include <stdint.h>\n#include <silpil/{}>\n",
                     form == GlueForm::references ? "reference.h" : "export.h");
}

}  // namespace

std::vector<Unit> write_units(const v1::BuildRequest& request, const std::vector<fs::path>& sources,
                              GlueForm form, const fs::path& folder) {
  std::vector<Unit> units;
  const auto add_unit = [&](const std::string& extension, const std::string& text, bool exports) {
    units.push_back({folder / fmt::format("unit{}{}", units.size(), extension), exports});
    os::write_file(units.back().file, text);
  };
  for (std::size_t source = 0; source < sources.size(); ++source) {
    const bool is_c = sources[source].extension() == ".c";
    std::string forwarders;
    std::string exports;
    for (int index = 0; index < request.functions_size(); ++index) {
      const v1::Function& function = request.functions(index);
      if (function.source() != source) continue;
      std::string name = one_line(function.name());
      if (is_c) {
        const Forwarder forwarder = forward_to_c(function, index);
        forwarders += forwarder.definition;
        exports += fmt::format("extern \"C\" {};\n", forwarder.declaration);
        name = forwarder.name;
      }
      exports += export_of(name, types_of(function), index, form);
    }
    const std::string user_code = inclusion(request, sources[source]);
    if (is_c) {
      add_unit(".c", fmt::format("{}{}{}", user_code, kStrictC, forwarders), false);
      if (!exports.empty()) add_unit(".cpp", preamble(form) + exports, true);
    } else {
      const bool is_cuda = sources[source].extension() == ".cu" && form != GlueForm::references;
      add_unit(
          is_cuda ? ".cu" : ".cpp",
          exports.empty() ? user_code : fmt::format("{}{}{}", preamble(form), user_code, exports),
          !exports.empty());
    }
  }
  return units;
}

}  // namespace sil::build
