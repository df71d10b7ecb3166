#include "host/code/helper_build.h"

#include "common/os/files.h"
#include "host/code/convention.h"
#include "host/code/source_facts.h"
#include "host/source/script_text.h"

namespace sil::code {
namespace {

// `text` is in the shape of C++, where a parameter's name comes first.
std::vector<cxx::Overload> overloads_in_script(const std::string& text, const std::string& name) {
  const cxx::Tokens tokens = cxx::tokenize(text);
  std::vector<cxx::Overload> found;
  for (const cxx::Declaration& each : cxx::outline_of(tokens)) {
    if (!each.defines_function() || each.name != name) continue;
    cxx::Overload& overload = found.emplace_back();
    for (const cxx::Span item : tokens.items_of(tokens.inside(*each.parameters))) {
      const cxx::Token& first = tokens[item.first];
      if (item.first == item.end) continue;
      if (!first.is_word() || first == "varargin") return {};
      const std::size_t sign = tokens.find(item, {"="});
      overload.parameters.push_back(
          {.name = std::string(first.text), .default_value = tokens.spelling({sign, item.end})});
    }
  }
  // Which of several definitions counts is known only to the interpreter.
  if (found.size() > 1) found.clear();
  return found;
}

}  // namespace

std::vector<cxx::Overload> overloads_of_helper(const suite::HostFunction& function) try {
  const std::string text = os::read_file(function.file);
  if (!function.is_script()) return cxx::overloads_of(cxx::tokenize(text), function.function);
  const bool is_python = function.language == suite::HostFunction::Language::python;
  return overloads_in_script(is_python ? source::python_as_cxx(text) : source::matlab_as_cxx(text),
                             function.function);
} catch (const std::system_error&) {
  // That is reported when the test runs.
  return {};
}

Build build_of_helper(const suite::Test& test, suite::Purpose purpose,
                      const suite::HostFunction& function, const std::vector<std::string>& defines,
                      SourceFiles& files) {
  Build build{.product = Build::Product::references,
              .files = {{function.file, files.digest_of(function.file)}},
              .sources = {function.file},
              .include_folders = test.include,
              .defines = test.with_macros(defines),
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
