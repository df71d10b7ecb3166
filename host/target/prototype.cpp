#include "host/target/prototype.h"

#include <algorithm>

#include "host/suite/words.h"

namespace sil::target {
namespace {

constexpr std::size_t kAbsent = std::string_view::npos;

// Where the last part of a name such as ns::f<int> stands as a word.
std::vector<std::pair<std::size_t, std::size_t>> places_of(std::string_view text,
                                                           std::string_view qualified) {
  std::string_view name = qualified.substr(0, qualified.find_first_of("< "));
  name.remove_prefix(name.rfind(':') + 1);
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (std::size_t at = text.find(name); at != kAbsent; at = text.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if (at > 0 && suite::is_word_character(text[at - 1])) continue;
    if (end == text.size() || !suite::is_word_character(text[end])) places.emplace_back(at, end);
  }
  return places;
}

// If `(...) {` follows `start`, perhaps with words between the two: the place after the `)`.
std::optional<std::size_t> end_of_parameters(std::string_view text, std::size_t start) {
  std::size_t at = text.find_first_not_of(" \t", start);
  if (at == kAbsent || text[at++] != '(') return std::nullopt;
  for (int depth = 1; depth > 0 && at < text.size(); ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
  }
  const std::size_t next = text.find_first_of("{;),", at);
  return next != kAbsent && text[next] == '{' ? std::optional(at) : std::nullopt;
}

// One line. A comment becomes a space, and a directive a semicolon.
std::string bare(std::string_view source) {
  std::string text;
  const auto skip_past = [&](std::string_view end, std::size_t from) {
    source.remove_prefix(
        std::min(std::min(source.find(end, from), source.size()) + end.size(), source.size()));
  };
  while (!source.empty()) {
    const char c = source.front();
    if (source.starts_with("/*")) {
      skip_past("*/", 2);
    } else if (source.starts_with("//") || c == '#') {
      skip_past("\n", 0);
    } else {
      source.remove_prefix(1);
      if (std::isspace(static_cast<unsigned char>(c)) == 0) {
        text += c;
        continue;
      }
    }
    text += c == '#' ? ';' : ' ';
  }
  return text;
}

}  // namespace

std::optional<Prototype> prototype_in(std::string_view source, std::string_view function) {
  const std::string text = bare(source);
  for (const auto& [start, end] : places_of(text, function)) {
    const std::optional<std::size_t> close = end_of_parameters(text, end);
    if (!close) continue;
    const std::size_t first = text.find_last_of(";{}", start) + 1;
    Prototype found{
        std::string(suite::trimmed(std::string_view(text).substr(first, *close - first)))};
    int depth = 0;
    for (std::size_t from = text.find('(', end) + 1, at = from; at < *close; ++at) {
      depth += text[at] == '(' || text[at] == '<' ? 1 : text[at] == ')' || text[at] == '>' ? -1 : 0;
      if ((text[at] != ',' || depth != 0) && at + 1 != *close) continue;
      found.parameters.emplace_back(suite::trimmed(std::string_view(text).substr(from, at - from)));
      from = at + 1;
    }
    return found;
  }
  return std::nullopt;
}

int mention_of(std::string_view text, std::string_view function) {
  const auto places = places_of(text, function);
  const auto defines = [&](const auto& place) {
    return end_of_parameters(text, place.second).has_value();
  };
  return std::any_of(places.begin(), places.end(), defines) ? 2 : places.empty() ? 0 : 1;
}

int mention_of_variable(std::string_view text, std::string_view variable) {
  const auto places = places_of(text, variable);
  const auto defines = [&](const auto& place) {
    const std::size_t first = text.find_last_of(";(){}", place.first) + 1;
    const std::string_view head = text.substr(first, place.first - first);
    return head.find("extern ") == kAbsent &&
           (head.find("__constant__") != kAbsent || head.find("__device__") != kAbsent);
  };
  return std::any_of(places.begin(), places.end(), defines) ? 2 : places.empty() ? 0 : 1;
}

}  // namespace sil::target
