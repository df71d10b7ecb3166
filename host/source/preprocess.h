#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/os/dependencies.h"

// This machine's preprocessor, for what must be known of the user's code before a target builds it.
// It needs no toolkit: headers that are not the user's count as empty, so a condition on one of
// their macros may go the other way in the real build. Results are cached. Everything here throws
// std::system_error.
namespace sil::source {

struct Unit {
  std::filesystem::path source;
  std::vector<std::filesystem::path> folders;
  // As g++ spells them: "-DN=2", "-include", "config.h". A .cu file gets nvcc's macros by itself.
  std::vector<std::string> arguments;

  // Of these members, and not of what the files hold.
  [[nodiscard]] std::string digest() const;
};

// The source and the user's headers that it includes, and where those were looked for first.
// Without a compiler, only the source.
os::Dependencies files_included_by(const Unit& unit);

struct Preprocessed {
  // With line markers. It ends early, or is empty, if the preprocessor could not go on.
  std::string text;
  // What the preprocessor had against it. Empty if nothing.
  std::string complaint;
  // Of the headers that counted as empty, as they were included: "rtwtypes.h".
  std::vector<std::string> foreign_headers;

  // Without the text of its headers.
  [[nodiscard]] std::string own_text() const;
  // The user's that the source itself includes, in order.
  [[nodiscard]] std::vector<std::filesystem::path> own_headers() const;
};

Preprocessed preprocess(const Unit& unit);

}  // namespace sil::source
