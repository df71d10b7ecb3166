#include "codegen/generate.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "codegen/emit/expressions.h"
#include "codegen/emit/interfaces.h"
#include "codegen/emit/source.h"
#include "codegen/lower/entry.h"
#include "codegen/place/place.h"
#include "common/os/files.h"

namespace sil::codegen {
namespace {
namespace fs = std::filesystem;

// With those that it includes.
void add_runtime_header(const std::string& name, Generated& generated) {
  if (generated.files.contains(name)) return;
  const std::string& text = generated.files[name] = os::read_file(runtime_folder() / name);
  constexpr std::string_view kInclude = "#include \"";
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kInclude))
      add_runtime_header(line.substr(kInclude.size(), line.size() - kInclude.size() - 1),
                         generated);
  }
}

std::string includes_for(const Request& request, const ir::Entry& entry,
                         const std::set<std::string>& runtime) {
  std::string text;
  for (const std::string& header : runtime) text += fmt::format("#include \"{}\"\n", header);
  for (const std::string& header : entry.headers)
    text += header.starts_with('<') ? "#include " + header + "\n" : "#include \"" + header + "\"\n";
  for (const fs::path& source : request.sources) {
    if (source.extension() != ".cu") continue;
    const std::string path = source.filename();
    if (path.find_first_of("\"\n") != std::string::npos)
      throw Refusal(entry.at,
                    "C++ can't include a file whose name has a quote or a line break: " + path);
    text += "#include \"" + path + "\"\n";
  }
  return text + '\n';
}

void add_library(const Request& request, const ir::Entry& entry, const std::string& code,
                 Generated& generated) {
  const std::string name = generated.function = request.name.empty() ? entry.name : request.name;
  const bool is_name = std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
                       std::all_of(name.begin(), name.end(), [](unsigned char c) {
                         return std::isalnum(c) != 0 || c == '_';
                       });
  if (!is_name || emit::is_reserved(name) || name == "ml")
    throw Refusal(entry.at, "a C function can't be called " + name,
                  "Choose another name with --name.");
  const bool has_mex = request.use == Request::Use::library_and_mex;
  const std::string header = emit::c_header(entry, name);
  generated.source = name + ".cu";
  generated.files[name + ".h"] = header;
  generated.files[generated.source] =
      fmt::format("{}#include \"{}.h\"\n\n{}\n{}", header.substr(0, header.find('\n') + 1), name,
                  code, emit::c_definitions(entry, name));
  generated.files["CMakeLists.txt"] = emit::cmake_lists(name, generated.libraries, has_mex);
  if (has_mex) {
    generated.files[name + "_mex.cpp"] = emit::mex_gateway(entry, name);
    add_runtime_header("ml_mex.hpp", generated);
  }
  for (const fs::path& source : request.sources) {
    if (source.extension() == ".m") continue;
    if (!generated.files.try_emplace(source.filename(), os::read_file(source)).second)
      throw Refusal(entry.at, source.filename().string() + " has the name of a generated file",
                    "Choose another name with --name.");
  }
}

}  // namespace

fs::path runtime_folder() { return os::installation_root() / "share/silpil/codegen"; }

Generated generate(const Request& request) {
  std::vector<fs::path> functions;
  std::copy_if(request.sources.begin(), request.sources.end(), std::back_inserter(functions),
               [](const fs::path& source) { return source.extension() == ".m"; });
  std::stable_partition(functions.begin(), functions.end(),
                        [&](const fs::path& file) { return file.stem() == request.entry; });
  lower::Program program(functions);
  const syntax::Function& first = program.entry().function;
  if (!request.entry.empty() && request.entry != first.name && request.entry != functions[0].stem())
    throw Refusal(first.at, fmt::format("the file's first function is {}, not {}", first.name,
                                        request.entry));

  ir::Builder builder;
  ir::Entry entry = lower::lower_entry(builder, program, request.arguments);
  Generated generated{.files_read = program.files_read()};
  for (const place::Decision& decision : place::place(builder, entry.body))
    generated.loops.push_back({decision.at, decision.text});
  std::stable_sort(
      generated.loops.begin(), generated.loops.end(), [](const auto& one, const auto& other) {
        return std::tie(*one.at.file, one.at.line) < std::tie(*other.at.file, other.at.line);
      });

  const bool is_test = request.use == Request::Use::test;
  emit::Source source = emit::source_of(
      entry, is_test ? emit::Text::Marks::line_directives : emit::Text::Marks::comments);
  source.headers.insert(is_test ? "ml_harness.cuh" : "ml_library.cuh");
  for (const auto& [header, library] :
       {std::pair("ml_multiply.cuh", "cublas"), std::pair("ml_transform.cuh", "cufft"),
        std::pair("ml_solve.cuh", "cusolver")}) {
    if (source.headers.contains(header)) generated.libraries.emplace_back(library);
  }
  const std::string code = includes_for(request, entry, source.headers) + source.code;
  if (is_test) {
    generated.source = "generated.cu";
    generated.function = emit::kHarnessFunction;
    generated.files[generated.source] = code + emit::harness_definitions(entry, request.terminate);
    generated.terminate = emit::kHarnessTerminate;
  } else {
    for (const std::string& header : source.headers) add_runtime_header(header, generated);
    add_library(request, entry, code, generated);
  }
  return generated;
}

}  // namespace sil::codegen
