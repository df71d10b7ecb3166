#include "host/init/usage.h"

#include <set>

namespace sil::init {
namespace {

using Words = std::vector<std::string>;

const std::string& word_at(const Words& body, std::size_t at) {
  static const std::string none;
  return at < body.size() ? body[at] : none;
}

// Takes the subscripts and members that follow, and returns the first subscript.
std::string take_subscripts(const Words& body, std::size_t& at) {
  std::string index;
  bool is_first = true;
  for (; word_at(body, at) == "[" || word_at(body, at) == "." || word_at(body, at) == "->";
       is_first = false) {
    if (body[at] != "[") {
      at += 2;
      continue;
    }
    for (int depth = 1;
         ++at < body.size() && (depth += int{body[at] == "["} - int{body[at] == "]"}) > 0;) {
      if (is_first) index += body[at];
    }
    ++at;
  }
  return index;
}

bool ends_operand(const std::string& word) {
  return !word.empty() && word != "else" &&
         (std::isalnum(static_cast<unsigned char>(word.back())) != 0 || word.back() == '_' ||
          word == "]");
}

class Survey {
 public:
  explicit Survey(const Words& body) : body_(body) {}

  void add(std::size_t at) {
    const std::string& before = word_at(body_, at - 1);
    if (before == "." || before == "->") return;
    const bool is_dereferenced =
        (before == "*" && !ends_operand(word_at(body_, at - 2))) || word_at(body_, at + 1) == "->";
    std::size_t end = at + 1;
    std::string index = take_subscripts(body_, end);
    const bool is_element = is_dereferenced || !index.empty();
    if (index.empty() && (is_dereferenced || word_at(body_, end) == ",")) index.push_back('0');
    const std::size_t start = at - (before == "&" ? 1 : 0);
    const std::string& callee =
        word_at(body_, start - 1) == "(" ? word_at(body_, start - 2) : word_at(body_, body_.size());
    if (callee.starts_with("atomic")) {
      usage_.is_accumulated = true;
    } else if (is_element && before != "&") {
      add_element(word_at(body_, end));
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
  void add_element(const std::string& next) {
    static const std::set<std::string> kUpdates = {
        "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"};
    usage_.is_on_host = true;
    usage_.is_written |= next == "=" || kUpdates.contains(next);
    usage_.is_read |= next != "=";
  }

  void add_pointer(std::size_t at, const std::string& callee) {
    const bool is_copied_to = callee.starts_with("cudaMemcpy");
    const bool is_copied_from =
        word_at(body_, at - 1) == "," && word_at(body_, at - 4).starts_with("cudaMemcpy");
    usage_.is_written |= is_copied_to;
    usage_.is_read |= is_copied_from;
    usage_.is_on_host |= is_copied_to || is_copied_from;
    usage_.escapes |= !is_copied_to && !is_copied_from;
  }

  const Words& body_;
  Usage usage_;
  std::set<std::string> indices_;
};

}  // namespace

Usage usage_of(const std::string& array, const Function& function) {
  Survey survey(function.body);
  for (std::size_t at = 0; at < function.body.size(); ++at) {
    if (function.body[at] == array) survey.add(at);
  }
  return survey.finish();
}

}  // namespace sil::init
