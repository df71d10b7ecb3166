#include "host/code/source_facts.h"

#include <algorithm>
#include <system_error>

#include "common/base/file_kinds.h"
#include "common/os/files.h"
#include "common/os/linker_names.h"
#include "common/os/name_tables.h"
#include "host/code/compiler_flags.h"

namespace sil::code {
namespace {
namespace fs = std::filesystem;
using cxx::Mention;

Mention mention_in(const std::string& text, const Export& function) {
  // Generated tables of weights are long, and seldom have it.
  if (text.find(cxx::last_part_of(function.name)) == std::string::npos) return Mention::none;
  const cxx::Tokens tokens = cxx::tokenize(text);
  return function.use == Export::Use::variable ? mention_of_variable(tokens, function.name)
                                               : mention_of_function(tokens, function.name);
}

}  // namespace

const source::Preprocessed& SourceFacts::code_of(const fs::path& source) const {
  // As our mex.h has it by default, and as the one pass that makes a cubin does.
  std::vector<std::string> macros = {"-DMX_HAS_INTERLEAVED_COMPLEX=1"};
  if (build_.product == Build::Product::kernels) macros.emplace_back("-D__CUDA_ARCH__=900");
  return files_.preprocessed(unit_of(build_, source, std::move(macros)));
}

int SourceFacts::likelihood_in(const fs::path& source, const Export& function) const {
  enum Place { nowhere, named_in_header, named, under_unknown_condition, library, header, itself };
  if (is_prebuilt(source)) {
    const std::string names = os::name_tables_of(os::read_file(source));
    const bool has_it =
        !os::cpp_functions_in(names, function.name).empty() || os::has_c_name(names, function.name);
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

unsigned SourceFacts::home_of(const Export& function) const {
  if (build_.sources.size() == 1) return 0;
  std::vector<int> likelihoods;
  likelihoods.reserve(build_.sources.size());
  for (const fs::path& source : build_.sources)
    likelihoods.push_back(likelihood_in(source, function));
  return std::ranges::max_element(likelihoods) - likelihoods.begin();
}

std::optional<cxx::Prototype> SourceFacts::prototype_of(const Export& function) const {
  const fs::path& source = build_.sources.at(function.source);
  if (is_prebuilt(source)) return std::nullopt;
  const source::Preprocessed& code = code_of(source);
  const std::string text =
      mention_in(code.text, function) == Mention::defined ? code.own_text() : os::read_file(source);
  return cxx::prototype_of(cxx::tokenize(text), function.name);
}

std::vector<cxx::Overload> SourceFacts::overloads_of(const Export& function) const try {
  const fs::path& source = build_.sources.at(function.source);
  if (is_prebuilt(source)) return {};
  return cxx::overloads_of(cxx::tokenize(code_of(source).text), function.name);
} catch (const std::system_error&) {
  // The build meets the same trouble with the machine, and reports it with its cause.
  return {};
}

std::vector<fs::path> SourceFacts::headers_of(const fs::path& source) const {
  return is_prebuilt(source) ? std::vector<fs::path>() : code_of(source).own_headers();
}

bool SourceFacts::includes(std::string_view foreign_header) const {
  return std::ranges::any_of(build_.sources, [&](const fs::path& source) {
    return !is_prebuilt(source) &&
           std::ranges::count(code_of(source).foreign_headers, foreign_header) > 0;
  });
}

void SourceFacts::declare_own_types(Export& function) const {
  const fs::path& source = build_.sources.at(function.source);
  if (source.extension() != ".c") return;
  const std::optional<cxx::Prototype> prototype = prototype_of(function);
  if (!prototype) return;
  const auto has = [&](const char* word) {
    return prototype->text.find(word) != std::string::npos;
  };
  const auto is_struct = [](const suite::Declared& each) { return each.record != nullptr; };
  // A helper may be the output of MATLAB Coder too, so this is not left to one kind of code.
  const bool has_matlab_types =
      has("emxArray") || has("creal") || has("boolean_T") || has("emlrtStack") || has("StackData");
  if (!function.record && std::ranges::none_of(function.signature, is_struct) && !has_matlab_types)
    return;
  function.prototype = prototype->text;
  for (const fs::path& header : headers_of(source))
    function.headers.push_back(fs::canonical(header.parent_path()) / header.filename());
}

std::vector<std::string_view> SourceFacts::texts() const {
  std::vector<std::string_view> all;
  for (const fs::path& source : build_.sources) {
    if (!is_prebuilt(source)) all.emplace_back(code_of(source).text);
  }
  return all;
}

}  // namespace sil::code
