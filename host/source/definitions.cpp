#include "host/source/definitions.h"

namespace sil::source {
namespace {

template <class Defines>
Mention mention_of(const Tokens& tokens, std::string_view name, const Defines& defines) {
  const std::string_view word = last_part_of(name);
  Mention most = Mention::none;
  for (std::size_t at = 0; at < tokens.code.size(); ++at) {
    if (tokens[at].text != word) continue;
    if (defines(at)) return Mention::defined;
    most = Mention::named;
  }
  return most;
}

// Whether `(...) {` follows the name, perhaps with words such as noexcept between the two.
bool starts_function(const Tokens& tokens, std::size_t name) {
  if (tokens[name + 1].text != "(" || tokens[name + 1].partner <= name + 1) return false;
  for (std::size_t at = tokens[name + 1].partner + 1; at < tokens.code.size(); ++at) {
    if (tokens[at].is({"{", ";", ")", ",", "}"})) return tokens[at].text == "{";
    at = std::max(at, tokens[at].partner);
  }
  return false;
}

std::size_t start_of_declaration(const Tokens& tokens, std::size_t at) {
  while (at > 0 && !tokens[at - 1].is({";", "{", "}"})) --at;
  return at;
}

// With one space wherever the source has any.
std::string text_of(const Tokens& tokens, std::size_t first, std::size_t end) {
  std::string text;
  for (std::size_t at = first; at < end; ++at) {
    if (at > first && tokens[at - 1].offset + tokens[at - 1].text.size() < tokens[at].offset)
      text += ' ';
    text += tokens[at].text;
  }
  return text;
}

}  // namespace

std::string_view last_part_of(std::string_view name) {
  name = name.substr(0, name.find_first_of("< "));
  return name.substr(name.rfind(':') + 1);
}

Mention mention_of_function(const Tokens& tokens, std::string_view name) {
  return mention_of(tokens, name, [&](std::size_t at) { return starts_function(tokens, at); });
}

Mention mention_of_variable(const Tokens& tokens, std::string_view name) {
  return mention_of(tokens, name, [&](std::size_t at) {
    bool is_on_device = false;
    for (std::size_t before = start_of_declaration(tokens, at); before < at; ++before) {
      // It is a parameter, or is defined elsewhere.
      if (tokens[before].partner > at || tokens[before].text == "extern") return false;
      is_on_device = is_on_device || tokens[before].is({"__constant__", "__device__"});
    }
    return is_on_device;
  });
}

std::optional<Prototype> prototype_of(const Tokens& tokens, std::string_view name) {
  std::optional<Prototype> found;
  mention_of(tokens, name, [&](std::size_t at) {
    if (!starts_function(tokens, at)) return false;
    const std::size_t close = tokens[at + 1].partner;
    found = Prototype{text_of(tokens, start_of_declaration(tokens, at), close + 1)};
    for (std::size_t first = at + 2, next = first; next <= close && at + 2 < close; ++next) {
      if (next < close && tokens[next].text != ",") {
        next = std::min(close - 1, std::max(tokens[next].partner, tokens.template_end(next)));
        continue;
      }
      found->parameters.push_back(text_of(tokens, first, next));
      first = next + 1;
    }
    return true;
  });
  return found;
}

}  // namespace sil::source
