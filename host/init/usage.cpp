#include "host/init/usage.h"

#include <set>

namespace sil::init {
namespace {

// Takes the subscripts and members that follow, and returns the first subscript.
std::string take_subscripts(const cxx::Tokens& body, std::size_t& at) {
  std::string index;
  for (std::size_t word = at + 1; body[at] == "[" && word < body[at].partner; ++word)
    index += body[word].text;
  while (body[at].is({"[", ".", "->"})) at = body[at] == "[" ? body.after(at) : at + 2;
  return index;
}

bool ends_operand(const cxx::Token& token) {
  return (token.is_word() && token != "else") || token.kind == cxx::Token::Kind::number ||
         token == "]";
}

class Survey {
 public:
  explicit Survey(const cxx::Tokens& body) : body_(body) {}

  void add(std::size_t at) {
    const cxx::Token& before = body_[at - 1];
    if (before == "." || before == "->") return;
    const bool is_dereferenced =
        (before == "*" && !ends_operand(body_[at - 2])) || body_[at + 1] == "->";
    std::size_t end = at + 1;
    std::string index = take_subscripts(body_, end);
    const bool is_element = is_dereferenced || !index.empty();
    if (index.empty() && (is_dereferenced || body_[end] == ",")) index.push_back('0');
    const std::size_t start = at - (before == "&" ? 1 : 0);
    const std::string_view callee = body_[start - 1] == "(" ? body_[start - 2].text : "";
    if (callee.starts_with("atomic")) {
      usage_.is_accumulated = true;
    } else if (is_element && before != "&") {
      add_element(body_[end]);
    } else {
      add_pointer(at, callee);
      index.clear();
    }
    indices_.insert(index);
  }

  Usage finish() {
    if (indices_.size() == 1) usage_.only_index = *indices_.begin();
    return usage_;
  }

 private:
  void add_element(const cxx::Token& next) {
    usage_.is_on_host = true;
    usage_.is_written |=
        next.is({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"});
    usage_.is_read |= next != "=";
  }

  void add_pointer(std::size_t at, std::string_view callee) {
    const bool is_copied_to = callee.starts_with("cudaMemcpy");
    const bool is_copied_from =
        body_[at - 1] == "," && body_[at - 4].text.starts_with("cudaMemcpy");
    usage_.is_written |= is_copied_to;
    usage_.is_read |= is_copied_from;
    usage_.is_on_host |= is_copied_to || is_copied_from;
    usage_.escapes |= !is_copied_to && !is_copied_from;
  }

  const cxx::Tokens& body_;
  Usage usage_;
  std::set<std::string> indices_;
};

}  // namespace

Usage usage_of(const std::string& array, const Function& function) {
  Survey survey(function.body);
  for (std::size_t at = 0; at < function.body.code.size(); ++at) {
    if (function.body[at] == array) survey.add(at);
  }
  return survey.finish();
}

}  // namespace sil::init
