#include "host/code/matlab.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "common/base/digest.h"
#include "common/base/file_kinds.h"
#include "common/os/files.h"
#include "host/code/generation.h"
#include "host/code/gpu_coder.h"
#include "host/suite/words.h"

namespace sil::code {
namespace {
namespace fs = std::filesystem;
using suite::Role;

std::vector<codegen::Argument> arguments_of(const suite::Test& test) {
  std::vector<codegen::Argument> arguments;
  for (const suite::Argument& argument : test.arguments) {
    if (test.declared[argument.declared].memory == suite::Memory::symbol) continue;
    std::vector<std::string> sizes;
    sizes.reserve(argument.dimensions.size());
    for (const suite::Expression& size : argument.dimensions) sizes.push_back(size.text());
    arguments.push_back(generated_argument(argument.name, argument.role, argument.type, sizes));
  }
  return arguments;
}

bool is_generator_runtime(const fs::path& file) {
  std::error_code absent;
  return fs::equivalent(file.parent_path(), codegen::runtime_folder(), absent);
}

Finding finding_of(const codegen::Refusal& refusal) {
  Finding finding{.kind = FindingKind::build_error,
                  .message = text_of(refusal),
                  .lines = {{fs::proximate(*refusal.at.file), refusal.at.line}}};
  if (!refusal.hint.empty()) finding.hints = {refusal.hint};
  return finding;
}

// The generated file stands in for the test's .m files, and includes its .cu files.
void replace_sources(const suite::Test& test, const std::string& text, Build& build) {
  const fs::path file = os::cache_folder() / "generated" / (digest_of(text) + ".cu");
  os::ensure_file(file, text);
  build.sources = build.generated = {file};
  Paths folders = {fs::canonical(codegen::runtime_folder())};
  for (const fs::path& source : test.sources) {
    if (!is_matlab(source) && !is_cuda(source)) build.sources.push_back(source);
    if (std::ranges::count(folders, source.parent_path()) == 0)
      folders.push_back(source.parent_path());
  }
  build.include_folders.insert(build.include_folders.end(), folders.begin(), folders.end());
}

// Generated code always has a function that ends a run, and that calls the test's `terminate`.
void replace_exports(const codegen::Generated& generated, std::vector<Export>& exports) {
  exports[0].name = generated.function;
  std::erase_if(exports, [](const Export& each) { return each.use == Export::Use::terminate; });
  exports.insert(std::ranges::find(exports, Export::Use::variable, &Export::use),
                 {.name = generated.terminate, .use = Export::Use::terminate});
}

}  // namespace

void Matlab::read_keys(const suite::Keys& keys, suite::Test& test) const {
  if (test.kind == suite::Test::Kind::kernel)
    keys.require("kernel").fail(R"(a .m file holds a function, so the test needs an "entry")");
  if (!test.is_column_major)
    keys.require("layout").fail("code from a .m file is always column-major");
}

void Matlab::check_arguments(const suite::Test& test) const {
  for (const suite::Declared& declared : test.declared) {
    const auto fields = std::span(test.arguments).subspan(declared.first, declared.count);
    const auto is_in_subset = [](const suite::Argument& field) {
      return suits_generated_code(field.type, field.cpp_type);
    };
    const bool has_role =
        declared.role <= Role::inout && (!declared.record || declared.role == Role::value);
    if (declared.memory == suite::Memory::symbol ||
        (has_role && std::all_of(fields.begin(), fields.end(), is_in_subset)))
      continue;
    throw suite::MistakeAt(
        declared.line, fmt::format("a .m function can't have {}; {}",
                                   suite::in_quotes(declared.declaration), kGeneratedCodeTakes));
  }
}

std::optional<Finding> Matlab::amend(const suite::Test& test, Build& build,
                                     SourceFiles& files) const {
  const auto depend_on = [&](const fs::path& file) { build.files[file] = files.digest_of(file); };
  codegen::Generated generated;
  try {
    generated = codegen::generate({.sources = test.sources,
                                   .entry = test.function,
                                   .arguments = arguments_of(test),
                                   .terminate = test.terminate});
  } catch (const codegen::Refusal& refusal) {
    depend_on(*refusal.at.file);
    return finding_of(refusal);
  }
  replace_sources(test, generated.files.at(generated.source), build);
  depend_on(build.generated[0]);
  std::ranges::for_each(generated.files_read, depend_on);
  for (const std::string& library : generated.libraries)
    (library == "cublas" ? build.gpu_libraries : build.libraries).push_back(library);
  replace_exports(generated, build.exports);
  leave_out_replaced_helpers(build, files);
  return std::nullopt;
}

Convention Matlab::convention_for(const suite::Test& test, const Build& /*build*/,
                                  SourceFiles& /*files*/) const {
  Convention convention = as_declared(test);
  spread_fields(test, convention);
  return convention;
}

std::optional<LineRange> Matlab::definition_in(const suite::Test& /*test*/, const fs::path& file,
                                               const std::string& /*text*/) const {
  if (!is_matlab(file)) return std::nullopt;
  return LineRange{0, std::numeric_limits<std::size_t>::max()};
}

// A run-time error of generated code begins with its file's name and its line.
void Matlab::add_lines(const suite::Test& test, Finding& finding) const {
  const std::size_t end = finding.message.find(".m:");
  if (finding.kind != FindingKind::crash || !finding.lines.empty() || end == std::string::npos)
    return;
  const std::string name = finding.message.substr(0, end + 2);
  const auto line = static_cast<unsigned>(std::strtoul(&finding.message[end + 3], nullptr, 10));
  for (const fs::path& source : test.sources) {
    for (const fs::path& file :
         {source.parent_path() / name, source.parent_path() / "private" / name}) {
      if (std::error_code absent; !fs::exists(file, absent)) continue;
      finding.lines = {{fs::proximate(file), line}};
      return;
    }
  }
}

// Only hand-written code stays. A .m line that is fused or runs on the host is in no kernel, so it
// would never count as missed.
void Matlab::trim(Coverage& coverage) const {
  std::erase_if(coverage.files, [](const auto& file) {
    return is_matlab(file.first) || is_generator_runtime(file.first);
  });
  coverage.omits_generated_code = true;
}

}  // namespace sil::code
