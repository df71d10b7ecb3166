#include "host/target/source_facts.h"

#include "common/base/file_kinds.h"
#include "common/os/files.h"
#include "common/os/linker_names.h"
#include "common/os/name_tables.h"
#include "host/target/compiler_flags.h"

namespace sil::target {
namespace {
namespace fs = std::filesystem;
using cxx::Mention;

Mention mention_in(const std::string& text, const v1::Function& function) {
  // Generated tables of weights are long, and seldom have it.
  if (text.find(cxx::last_part_of(function.name())) == std::string::npos) return Mention::none;
  const cxx::Tokens tokens = cxx::tokenize(text);
  return function.is_variable() ? mention_of_variable(tokens, function.name())
                                : mention_of_function(tokens, function.name());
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

}  // namespace

const source::Preprocessed& SourceFacts::code_of(const fs::path& source) const {
  // As our mex.h has it by default, and as the one pass that makes a cubin does.
  std::vector<std::string> macros = {"-DMX_HAS_INTERLEAVED_COMPLEX=1"};
  if (request_.kind() == v1::BuildRequest::KERNELS) macros.emplace_back("-D__CUDA_ARCH__=900");
  return files_.preprocessed(unit_of(request_, source, std::move(macros)));
}

int SourceFacts::likelihood_in(const fs::path& source, const v1::Function& function) const {
  enum Place { nowhere, named_in_header, named, under_unknown_condition, library, header, itself };
  if (is_prebuilt(source)) {
    const std::string names = os::name_tables_of(os::read_file(source));
    const bool has_it = !os::cpp_functions_in(names, function.name()).empty() ||
                        os::has_c_name(names, function.name());
    return has_it ? library : nowhere;
  }
  const source::Preprocessed& code = code_of(source);
  const Mention anywhere = mention_in(code.text, function);
  const Mention own = anywhere == Mention::none ? anywhere : mention_in(code.own_text(), function);
  if (anywhere == Mention::defined) return own == Mention::defined ? itself : header;
  // Only the target may have the macro that it hangs on. The lexer still drops `#if 0`.
  if (mention_in(os::read_file(source), function) == Mention::defined)
    return under_unknown_condition;
  return own == Mention::named ? named : anywhere == Mention::named ? named_in_header : nowhere;
}

unsigned SourceFacts::home_of(const v1::Function& function) const {
  if (request_.sources_size() == 1) return 0;
  std::vector<int> likelihoods;
  for (const std::string& source : request_.sources())
    likelihoods.push_back(likelihood_in(source, function));
  return std::ranges::max_element(likelihoods) - likelihoods.begin();
}

std::optional<cxx::Prototype> SourceFacts::prototype_of(const v1::Function& function) const {
  const fs::path source = request_.sources(static_cast<int>(function.source()));
  if (is_prebuilt(source)) return std::nullopt;
  const source::Preprocessed& code = code_of(source);
  const std::string text =
      mention_in(code.text, function) == Mention::defined ? code.own_text() : os::read_file(source);
  return cxx::prototype_of(cxx::tokenize(text), function.name());
}

std::vector<fs::path> SourceFacts::headers_of(const fs::path& source) const {
  return is_prebuilt(source) ? std::vector<fs::path>() : code_of(source).own_headers();
}

bool SourceFacts::wants_split_complex() const {
  const auto says_which = [](const std::string& define) {
    return define.starts_with("MX_HAS_INTERLEAVED_COMPLEX");
  };
  const auto is_older = [](const cxx::Token& token) {
    return token.is({"mxGetPi", "mxSetPi", "mxGetImagData", "mxSetImagData"});
  };
  return std::ranges::none_of(request_.defines(), says_which) &&
         std::ranges::any_of(request_.sources(), [&](const fs::path& source) {
           return !is_prebuilt(source) &&
                  std::ranges::any_of(cxx::tokenize(code_of(source).text).code, is_older);
         });
}

std::set<std::size_t> SourceFacts::gpu_array_inputs() const {
  std::set<std::size_t> positions;
  for (const fs::path source : request_.sources()) {
    if (is_prebuilt(source)) continue;
    const cxx::Tokens tokens = cxx::tokenize(code_of(source).text);
    for (std::size_t at = 0; at < tokens.code.size(); ++at) {
      if (const auto position = demanded_input(tokens, at)) positions.insert(*position);
    }
  }
  return positions;
}

}  // namespace sil::target
