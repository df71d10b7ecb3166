#pragma once

#include <optional>
#include <set>

#include "common/cxx/definitions.h"
#include "host/target/source_files.h"

namespace sil::target {

// What a build must be told about its own sources. It is read from their preprocessed text and from
// libraries' symbols, so comments, strings and code that is switched off have no say. Throws
// std::system_error.
class SourceFacts {
 public:
  // Both must outlive it.
  SourceFacts(const v1::BuildRequest& request, SourceFiles& files)
      : request_(request), files_(files) {}

  // The index of the source that most likely defines it, itself or in a header.
  [[nodiscard]] unsigned home_of(const v1::Function& function) const;
  // As the source that it names has it.
  [[nodiscard]] std::optional<cxx::Prototype> prototype_of(const v1::Function& function) const;
  // The user's files that `source` itself includes, in order.
  [[nodiscard]] std::vector<std::filesystem::path> headers_of(
      const std::filesystem::path& source) const;

  // These two are of a MEX function. MATLAB has an older and a newer way to hold complex numbers.
  [[nodiscard]] bool wants_split_complex() const;
  // The positions of the inputs that it refuses unless they are gpuArrays.
  [[nodiscard]] std::set<std::size_t> gpu_array_inputs() const;

 private:
  [[nodiscard]] const source::Preprocessed& code_of(const std::filesystem::path& source) const;
  [[nodiscard]] int likelihood_in(const std::filesystem::path& source,
                                  const v1::Function& function) const;

  const v1::BuildRequest& request_;
  SourceFiles& files_;
};

}  // namespace sil::target
