#include "target-agent/build/glue.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "common/base/file_kinds.h"
#include "common/os/files.h"
#include "common/os/name_tables.h"
#include "target-agent/build/glue_text.h"
#include "target-agent/build/method.h"

namespace sil::build {
namespace {
namespace fs = std::filesystem;

// Defines are written here rather than passed as flags: nvcc hands those to a shell and splits them
// at commas, and they would also reach into our headers and CUDA's.
std::string defines_of(const v1::BuildRequest& request) {
  std::string text = "#ifndef __declspec\n#define __declspec(attribute)\n#endif\n";
  for (const std::string& define : request.defines()) {
    const std::size_t equals = one_line(define).find('=');
    text += fmt::format("#define {} {}\n", define.substr(0, equals),
                        equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  return text;
}

std::string inclusion(const fs::path& file) {
  if (one_line(file.string()).find('"') != std::string::npos) {
    throw BuildFailure("a compiler can't include a path with a quotation mark: " + file.string());
  }
  return fmt::format("#include \"{}\"\n", file.string());
}

const std::string kGlueStarts = fmt::format("#line 1 \"{}\"\n", kGlueName);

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
  return fmt::format("#include <stddef.h>\n#include <stdint.h>\n#include <silpil/{}>\n{}",
                     form == GlueForm::references ? "reference.h" : "export.h",
                     naming_of_cuda_numbers());
}

using Functions = std::map<int, const v1::Function*>;

class UnitWriter {
 public:
  UnitWriter(const v1::BuildRequest& request, const SourceTree& tree, GlueForm form,
             fs::path folder)
      : request_(request), tree_(tree), form_(form), folder_(std::move(folder)) {}

  void add_source(const fs::path& source, Functions functions) {
    // Our mex.h declares it, so it needs none of the source's types.
    std::erase_if(functions, [&](const auto& entry) {
      if (!is_called_as_mex(*entry.second, form_)) return false;
      mex_indices_.push_back(entry.first);
      return true;
    });
    if (is_prebuilt(source)) {
      if (is_library(source) && !functions.empty()) add_library(source, functions);
    } else if (source.extension() == ".c") {
      add_c(source, functions);
    } else {
      add_cpp(source, functions);
    }
  }

  std::vector<Unit> finish() && {
    if (mex_indices_.empty() && !uses_emlrt()) return std::move(units_);
    std::string text =
        defines_of(request_) + "#include <silpil/mex/runtime.h>\n" + definition_of_mex_classes();
    for (const int index : mex_indices_) {
      text += fmt::format(
          "SIL_EXPORT const sil_module::Function sil_function_{}[sil_module::kVariants] = "
          "{{sil_mex::kFunction}};\n",
          index);
    }
    add_unit(".cpp", text, true);
    return std::move(units_);
  }

 private:
  // The client defines this for a MEX folder from MATLAB's generators.
  [[nodiscard]] bool uses_emlrt() const {
    return std::ranges::count(request_.defines(), "SILPIL_EMLRT=1") > 0;
  }

  void add_unit(const std::string& extension, const std::string& text, bool exports) {
    units_.push_back({folder_ / fmt::format("unit{}{}", units_.size(), extension), exports});
    os::write_file(units_.back().file, text);
  }

  // What `once` says of each struct, however many functions have it, and then their checks.
  static std::string records_of(const Functions& functions,
                                std::string (*once)(const v1::Record&)) {
    std::set<std::string> named;
    std::string text;
    for (const auto& entry : functions) {
      for (const v1::Record& record : entry.second->records()) {
        if (named.insert(record.name()).second) text += once(record);
        text += checks_of(record);
      }
    }
    return text;
  }

  void add_cpp(const fs::path& source, const Functions& functions) {
    std::string exports = records_of(functions, naming_of);
    for (const auto& [index, function] : functions) {
      exports += export_of(*function, one_line(function->name()), index, form_);
    }
    const bool lacks_nvcc =
        form_ == GlueForm::references && source.extension().string().starts_with(".cu");
    add_unit(is_cuda(source) && form_ != GlueForm::references ? ".cu" : ".cpp",
             (exports.empty() ? "" : preamble(form_)) +
                 (lacks_nvcc ? "#include <silpil_cpu/as_host_code.h>\n" : "") +
                 defines_of(request_) + inclusion(source) + kGlueStarts + exports,
             !exports.empty());
  }

  void add_c(const fs::path& source, const Functions& functions) {
    std::string in_c;
    std::set<std::string> included;
    std::string headers = uses_emlrt() ? "#include <emlrt.h>\n" : "";
    std::string declarations;
    std::string exports = records_of(functions, naming_of);
    for (const auto& [index, function] : functions) {
      for (const std::string& header : function->headers()) {
        if (included.insert(header).second) headers += inclusion(tree_.locate(header));
      }
      std::string name = one_line(function->name());
      if (function->prototype().empty()) {
        const Forwarder forwarder = forward_to_c(*function, index);
        in_c += forwarder.definition;
        declarations += forwarder.declaration + ";\n";
        name = forwarder.name;
      } else {
        in_c += one_line(function->prototype()) + ";\n";
        declarations += function->prototype() + ";\n";
      }
      exports += export_of(*function, name, index, form_);
    }
    add_unit(".c",
             defines_of(request_) + inclusion(source) + kGlueStarts + std::string(kStrictC) + in_c,
             false);
    if (functions.empty()) return;
    add_unit(".cpp",
             fmt::format("{}{}#define restrict __restrict__\nextern \"C\" {{\n{}{}{}}}\n{}",
                         preamble(form_), defines_of(request_), headers, kGlueStarts, declarations,
                         exports),
             true);
  }

  void add_library(const fs::path& library, const Functions& functions) {
    if (form_ != GlueForm::host_functions) throw BuildFailure("a library can only hold an `entry`");
    const std::string names = os::name_tables_of(os::read_file(library));
    std::string text =
        preamble(form_) + kGlueStarts + records_of(functions, [](const v1::Record& record) {
          return definition_of(record) + naming_of(record);
        });
    for (const auto& [index, function] : functions) {
      if (function->is_variable()) throw BuildFailure("`symbols` can't lie in a prebuilt library");
      text += import_of(*function, index, names) +
              export_of(*function, fmt::format("sil_import_{}", index), index, form_);
    }
    add_unit(".cpp", text, true);
  }

  const v1::BuildRequest& request_;
  const SourceTree& tree_;
  GlueForm form_;
  fs::path folder_;
  std::vector<int> mex_indices_;
  std::vector<Unit> units_;
};

}  // namespace

std::vector<Unit> write_units(const v1::BuildRequest& request, const SourceTree& tree,
                              GlueForm form, const fs::path& folder) {
  if (form == GlueForm::none) return {};
  UnitWriter writer(request, tree, form, folder);
  for (int source = 0; source < request.sources_size(); ++source) {
    Functions functions;
    for (int index = 0; index < request.functions_size(); ++index) {
      const v1::Function& function = request.functions(index);
      if (function.source() == static_cast<unsigned>(source)) functions[index] = &function;
    }
    writer.add_source(tree.locate(request.sources(source)), std::move(functions));
  }
  return std::move(writer).finish();
}

}  // namespace sil::build
