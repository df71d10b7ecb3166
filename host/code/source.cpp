#include "host/code/source.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/file_kinds.h"
#include "common/cxx/definitions.h"
#include "host/code/calling.h"
#include "host/code/compiler_flags.h"
#include "host/code/source_facts.h"

namespace sil::code {
namespace {
namespace fs = std::filesystem;

std::vector<Export> exports_of(const suite::Test& test) {
  std::vector<Export> exports = {{.name = test.function}};
  if (!test.init.empty()) exports.push_back({.name = test.init, .use = Export::Use::init});
  if (!test.terminate.empty())
    exports.push_back({.name = test.terminate, .use = Export::Use::terminate});
  for (const suite::Declared& declared : test.declared) {
    if (declared.memory != suite::Memory::symbol) continue;
    exports.push_back(
        {.name = declared.name, .use = Export::Use::variable, .record = declared.record});
  }
  return exports;
}

Build build_as_described(const suite::Test& test, const std::vector<std::string>& defines,
                         SourceFiles& files) {
  const CompilerFlags flags = sort_flags(test.flags);
  const bool is_kernel = test.kind == suite::Test::Kind::kernel;
  Build build{.product = is_kernel ? Build::Product::kernels : Build::Product::entries,
              .sources = test.sources,
              .include_folders = test.include,
              .defines = test.with_macros(defines),
              .flags = flags.without_folders,
              .libraries = test.libraries,
              .exports = exports_of(test)};
  build.include_folders.insert(build.include_folders.end(), flags.folders.begin(),
                               flags.folders.end());
  for (const fs::path& source : test.sources) build.files[source] = files.digest_of(source);
  return build;
}

}  // namespace

CodeToBuild Source::to_build(const suite::Test& test, const std::vector<std::string>& defines,
                             SourceFiles& files) const {
  CodeToBuild code{build_as_described(test, defines, files)};
  Build& build = code.build;
  code.refusal = amend(test, build, files);
  if (code.refusal) return {.build = {.files = build.files}, .refusal = code.refusal};

  const SourceFacts facts(build, files);
  for (Export& each : build.exports) each.source = facts.home_of(each);
  code.convention = convention_for(test, build, files);
  // A function that silpil wrote has no overloads to choose among.
  Export& called = build.exports[0];
  const fs::path& home = build.sources[called.source];
  if (is_prebuilt(home) || home.extension() == ".c") {
    called.signature = code.convention.signature();
  } else if (std::ranges::count(build.generated, home) == 0) {
    choose_call(test, facts.overloads_of(called), code.convention, called);
  }
  for (Export& each : build.exports) facts.declare_own_types(each);
  if (called.call == Export::Call::as_member) {
    build.exports.push_back(
        {.name = fmt::format("sil_module::drop_object<{}>", cxx::qualifier_of(test.function)),
         .use = Export::Use::terminate,
         .source = called.source});
  }
  return code;
}

void Source::explain_build_error(const suite::Test& test, const std::vector<std::string>& defines,
                                 Finding& finding) const try {
  // The glue asks the compiler to choose with this function.
  if (finding.message.find("::type_of") == std::string::npos) return;
  SourceFiles files;
  const CodeToBuild code = to_build(test, defines, files);
  const auto overloads = SourceFacts(code.build, files).overloads_of(code.build.exports.at(0));
  if (!overloads.empty()) finding.message = explain_no_fit(test, overloads);
} catch (const std::exception&) {
  // The sources have changed since, so the compiler's words stand.
  return;
}

std::optional<cxx::Enumeration> enumeration_in(const suite::Test& test,
                                               const std::vector<std::string>& defines,
                                               const std::string& name) {
  SourceFiles files;
  Build build = build_as_described(test, defines, files);
  std::erase_if(build.sources,
                [](const fs::path& each) { return !is_compiled(each) && !is_header(each); });
  for (const std::string_view text : SourceFacts(build, files).texts()) {
    if (auto found = cxx::enumeration_named(cxx::tokenize(text), name)) return found;
  }
  return std::nullopt;
}

std::optional<LineRange> Source::definition_in(const suite::Test& test, const fs::path& /*file*/,
                                               const std::string& text) const {
  const auto found = cxx::prototype_of(cxx::tokenize(text), test.function);
  if (!found) return std::nullopt;
  return LineRange{found->first_line - 1, found->last_line};
}

}  // namespace sil::code
