#pragma once

#include <string>

#include "codegen/support/refusal.h"

namespace sil::codegen::emit {

// Indented C++ that says which MATLAB line each of its lines comes from.
class Text {
 public:
  enum class Marks { comments, line_directives };

  explicit Text(Marks marks) : marks_(marks) {}

  Location at;

  void line(const std::string& code);
  // `head {`, and then `}tail`.
  void open(const std::string& head);
  void close(const std::string& tail = "");
  // `} head {`.
  void reopen(const std::string& head);

  [[nodiscard]] const std::string& str() const { return text_; }

 private:
  void put(const std::string& code);

  Marks marks_;
  std::string text_;
  unsigned depth_ = 0;
  std::string last_mark_;
};

// "f.m:7", without the folder.
std::string place_of(const Location& at);

}  // namespace sil::codegen::emit
