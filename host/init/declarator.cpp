#include "host/init/declarator.h"

#include <algorithm>

#include "common/cxx/outline.h"

namespace sil::init {
namespace {

using cxx::Span;
using cxx::Token;

void add_word(const cxx::Tokens& tokens, Span word, Declarator& declared) {
  const Token& token = tokens[word.first];
  if (!token.is_word() || declared.type.empty() || declared.type.ends_with("::")) {
    declared.type += compact_text(tokens, word);
  } else if (is_basic_type(token)) {
    declared.type += " " + compact_text(tokens, word);
  } else {
    declared.name = token.text;
  }
}

}  // namespace

bool is_specifier(const Token& token) {
  return token.is({"static",      "extern",          "inline",       "constexpr",
                   "volatile",    "struct",          "enum",         "register",
                   "typedef",     "restrict",        "__restrict",   "__restrict__",
                   "__global__",  "__device__",      "__host__",     "__constant__",
                   "__managed__", "__forceinline__", "__noinline__", "__grid_constant__",
                   "__shared__"});
}

std::string plain_name_of(const std::string& type) {
  const std::string name = type.substr(0, type.find('<'));
  return name.substr(name.rfind(':') + 1);
}

bool is_basic_type(const Token& token) {
  return token.is({"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float",
                   "double", "class", "typename"});
}

std::string compact_text(const cxx::Tokens& tokens, Span span) {
  std::string text;
  for (std::size_t at = span.first; at < span.end; ++at) {
    if (at > span.first && tokens[at].is_word() && tokens[at - 1].is_word()) text += ' ';
    text += tokens[at].text;
  }
  return text;
}

Declarator declarator_of(const cxx::Tokens& tokens, Span span, Declarator declared) {
  const std::size_t end = tokens.find(span, {"=", "{"});
  if (tokens[end].text == "=") declared.value = compact_text(tokens, {end + 1, span.end});
  for (std::size_t at = span.first; at < end; at = tokens.after(at)) {
    const Token& token = tokens[at];
    if (is_attribute(token)) {
      ++at;
    } else if (token.text == "const") {
      declared.is_const |= declared.pointers == 0;
    } else if (token.text == "*") {
      ++declared.pointers;
    } else if (token.is({"&", "&&"})) {
      declared.is_reference = true;
    } else if (token.text == "[") {
      if (tokens[at + 1].text != "[")
        declared.extents.push_back(compact_text(tokens, tokens.inside(at)));
    } else if (token.text == "(" && tokens[at + 1].text == "*" &&
               tokens[tokens.after(at)].text == "[") {
      declared.name = tokens[token.partner - 1].is_word() ? tokens[token.partner - 1].text : "";
      declared.extents.emplace_back();
    } else if (!is_specifier(token) && token.kind != Token::Kind::literal) {
      add_word(tokens, {at, std::min(tokens.after(at), end)}, declared);
    }
  }
  return declared;
}

}  // namespace sil::init
