#include "host/code/helper_build.h"

#include "host/code/convention.h"
#include "host/code/source_facts.h"

namespace sil::code {

Build build_of_helper(const suite::Test& test, suite::Purpose purpose,
                      const suite::HostFunction& function, const std::vector<std::string>& defines,
                      SourceFiles& files) {
  Build build{.product = Build::Product::references,
              .files = {{function.file, files.digest_of(function.file)}},
              .sources = {function.file},
              .include_folders = test.include,
              .defines = defines,
              .exports = {{.name = function.function}}};
  Export& called = build.exports[0];
  const SourceFacts facts(build, files);
  Convention convention = convention_of(test, purpose);
  if (purpose == suite::Purpose::check && test.declared.back().role == suite::Role::result) {
    const auto prototype = facts.prototype_of(called);
    if (prototype && prototype->parameters.size() > convention.count())
      add_returned_value(test, convention);
  }
  called.signature = convention.signature();
  facts.declare_own_types(called);
  return build;
}

}  // namespace sil::code
