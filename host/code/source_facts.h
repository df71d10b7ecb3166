#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "common/cxx/definitions.h"
#include "common/cxx/overloads.h"
#include "host/code/build.h"
#include "host/code/source_files.h"

namespace sil::code {

// What a build must be told about its own sources. It is read from their preprocessed text and from
// libraries' symbols, so comments, strings and code that is switched off have no say. Throws
// std::system_error.
class SourceFacts {
 public:
  // Both must outlive it.
  SourceFacts(const Build& build, SourceFiles& files) : build_(build), files_(files) {}

  // The index of the source that most likely defines it, itself or in a header.
  [[nodiscard]] unsigned home_of(const Export& function) const;
  // As the source that it names has it.
  [[nodiscard]] std::optional<cxx::Prototype> prototype_of(const Export& function) const;
  // In the source that it names, and in that source's headers.
  [[nodiscard]] std::vector<cxx::Overload> overloads_of(const Export& function) const;
  // The user's files that `source` itself includes, in order.
  [[nodiscard]] std::vector<std::filesystem::path> headers_of(
      const std::filesystem::path& source) const;
  // Whether a source includes a header of this name that is not the user's.
  [[nodiscard]] bool includes(std::string_view foreign_header) const;
  // The preprocessed text of each source that has one.
  [[nodiscard]] std::vector<std::string_view> texts() const;

  // Sets the prototype and headers of a C function whose types are not those that the suite can
  // spell, with which it would otherwise be called.
  void declare_own_types(Export& function) const;

 private:
  [[nodiscard]] const source::Preprocessed& code_of(const std::filesystem::path& source) const;
  [[nodiscard]] int likelihood_in(const std::filesystem::path& source,
                                  const Export& function) const;

  const Build& build_;
  SourceFiles& files_;
};

}  // namespace sil::code
