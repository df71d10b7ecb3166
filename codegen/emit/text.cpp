#include "codegen/emit/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "codegen/emit/expressions.h"

namespace sil::codegen::emit {

void Text::put(const std::string& code) {
  if (marks_ == Marks::line_directives && at.file)
    text_ += fmt::format("#line {} {}\n", at.line, string_literal(*at.file));
  text_ += std::string(2 * std::size_t{depth_}, ' ') + code + '\n';
}

void Text::line(const std::string& code) {
  if (marks_ == Marks::comments && at.file && place_of(at) != last_mark_) {
    last_mark_ = place_of(at);
    put("// " + last_mark_);
  }
  put(code);
}

void Text::open(const std::string& head) {
  line(head.empty() ? "{" : head + " {");
  ++depth_;
}

void Text::close(const std::string& tail) {
  --depth_;
  put("}" + tail);
}

void Text::reopen(const std::string& head) {
  close(" " + head + " {");
  ++depth_;
}

std::string place_of(const Location& at) {
  std::string name = std::filesystem::path(*at.file).filename();
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return fmt::format("{}:{}", name, at.line);
}

}  // namespace sil::codegen::emit
