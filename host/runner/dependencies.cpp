#include "host/runner/dependencies.h"

#include <fmt/core.h>

#include "host/runner/helper_builds.h"
#include "host/support/input_error.h"
#include "host/target/build_requests.h"
#include "proto/data/digest.h"

namespace sil::runner {

Dependencies dependencies_of(const PlannedTest& planned, target::SourceFiles& files) try {
  const suite::Test& test = planned.test;
  Dependencies found;
  Hasher digest;
  digest.add_field(test.definition);
  for (const auto cases : by_defines(planned.cases)) {
    const v1::BuildRequest code = target::request_for_code(test, cases[0].defines, files);
    const HelperBuilds helpers(planned, cases, files);
    digest.add_field(code.SerializeAsString()).add_field(helpers.digest());
    for (const v1::SourceFile& file : code.files()) found.files.insert(file.path());
    found.files.merge(helpers.files());
  }
  for (const auto& [purpose, function] : test.helpers) {
    found.files.insert(function.file);
    if (function.is_script()) found.files.merge(scripts_beside(function.file));
  }
  for (const suite::Argument& argument : test.arguments) {
    for (const suite::Source& source : argument.inputs) found.files.insert(source.file);
    if (argument.expected) found.files.insert(argument.expected->file);
  }
  found.files.erase("");
  found.digest = digest.finish();
  return found;
} catch (const std::system_error& error) {
  throw InputError(fmt::format("{}:{}: {}", planned.test.suite, planned.test.line, error.what()));
}

}  // namespace sil::runner
