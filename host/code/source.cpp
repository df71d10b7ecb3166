#include "host/code/source.h"

#include <algorithm>

#include "common/cxx/definitions.h"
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
              .defines = defines,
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
  if (std::ranges::count(build.generated, build.sources[called.source]) == 0)
    called.signature = code.convention.signature();
  for (Export& each : build.exports) facts.declare_own_types(each);
  return code;
}

std::optional<LineRange> Source::definition_in(const suite::Test& test, const fs::path& /*file*/,
                                               const std::string& text) const {
  const auto found = cxx::prototype_of(cxx::tokenize(text), test.function);
  if (!found) return std::nullopt;
  return LineRange{found->first_line - 1, found->last_line};
}

}  // namespace sil::code
