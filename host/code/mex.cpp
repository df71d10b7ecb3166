#include "host/code/mex.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/cxx/tokens.h"
#include "host/code/gpu_coder.h"
#include "host/code/source_facts.h"
#include "host/suite/words.h"

namespace sil::code {
namespace {
using suite::Memory;
using suite::Role;
using Parameter = Convention::Parameter;

// MATLAB has an older and a newer way to hold complex numbers, and each has functions of its own.
bool wants_split_complex(const Build& build, SourceFiles& files) {
  const auto says_which = [](const std::string& define) {
    return define.starts_with("MX_HAS_INTERLEAVED_COMPLEX");
  };
  const auto is_older = [](const cxx::Token& token) {
    return token.is({"mxGetPi", "mxSetPi", "mxGetImagData", "mxSetImagData"});
  };
  return std::ranges::none_of(build.defines, says_which) &&
         std::ranges::any_of(SourceFacts(build, files).texts(), [&](std::string_view text) {
           return std::ranges::any_of(cxx::tokenize(text).code, is_older);
         });
}

// The k of `!mxIsGPUArray(prhs[k])`, with any parentheses, if that starts at `at`.
std::optional<std::size_t> demanded_input(const cxx::Tokens& tokens, std::size_t at) {
  for (const char* word : {"!", "mxIsGPUArray", "prhs", "["}) {
    if (tokens[at++].text != word) return std::nullopt;
    while (tokens[at].text == "(") ++at;
  }
  if (tokens[at].kind != cxx::Token::Kind::number) return std::nullopt;
  return std::strtoul(std::string(tokens[at].text).c_str(), nullptr, 10);
}

// The positions of the inputs that the function refuses unless they are gpuArrays.
std::set<std::size_t> gpu_array_inputs(const Build& build, SourceFiles& files) {
  std::set<std::size_t> positions;
  for (const std::string_view text : SourceFacts(build, files).texts()) {
    const cxx::Tokens tokens = cxx::tokenize(text);
    for (std::size_t at = 0; at < tokens.code.size(); ++at) {
      if (const auto position = demanded_input(tokens, at)) positions.insert(*position);
    }
  }
  return positions;
}

void put_on_device(const std::set<std::size_t>& inputs, Convention& convention) {
  std::size_t position = 0;
  for (Parameter& parameter : convention.parameters) {
    if (parameter.role == Role::out || parameter.memory == Memory::symbol) continue;
    if (inputs.contains(position++) && is_array(parameter.role)) parameter.memory = Memory::device;
  }
}

}  // namespace

void Mex::check_arguments(const suite::Test& test) const {
  for (const suite::Argument& argument : test.arguments) {
    const suite::Declared& declared = test.declared[argument.declared];
    const bool is_in_matlab =
        argument.type.lanes == 1 || (argument.type.lanes == 2 && is_floating(argument.type.scalar));
    if (!is_in_matlab || (declared.record && declared.role != Role::value) ||
        declared.role == Role::result) {
      throw suite::MistakeAt(
          declared.line,
          fmt::format(
              "mexFunction can't have {}; it takes real and complex arrays, and single structs",
              suite::in_quotes(declared.declaration)));
    }
  }
}

std::optional<Finding> Mex::amend(const suite::Test& /*test*/, Build& build,
                                  SourceFiles& files) const {
  // GPU Coder writes MEX functions too.
  complete_generated(build, files);
  if (wants_split_complex(build, files)) build.defines.emplace_back("MX_HAS_INTERLEAVED_COMPLEX=0");
  return std::nullopt;
}

Convention Mex::convention_for(const suite::Test& test, const Build& build,
                               SourceFiles& files) const {
  Convention convention = as_declared(test);
  if (!test.key_lines.contains("memory")) put_on_device(gpu_array_inputs(build, files), convention);
  spread_fields(test, convention);
  // The runtime copies whatever the function has made into these.
  for (Parameter& parameter : convention.parameters) {
    if (parameter.role == Role::out && parameter.memory != Memory::symbol)
      parameter.memory = Memory::host;
  }
  return convention;
}

}  // namespace sil::code
