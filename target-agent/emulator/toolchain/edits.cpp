#include "target-agent/emulator/toolchain/edits.h"

#include <algorithm>

namespace sil::emulator {

EditedText::EditedText(std::string_view text)
    : text_(text), tokens_(split_into_tokens(text)), partners_(tokens_.size(), kNowhere) {
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < size(); ++at) {
    if (is_any(at, {"(", "[", "{"})) {
      open.push_back(at);
    } else if (is_any(at, {")", "]", "}"}) && !open.empty()) {
      partners_[at] = open.back();
      partners_[open.back()] = at;
      open.pop_back();
    }
  }
}

bool EditedText::has(std::size_t at, std::initializer_list<std::string_view> sequence) const {
  return std::all_of(sequence.begin(), sequence.end(),
                     [&](std::string_view text) { return (*this)[at++] == text; });
}

bool EditedText::is_any(std::size_t at, std::initializer_list<std::string_view> choices) const {
  return std::find(choices.begin(), choices.end(), (*this)[at].text) != choices.end();
}

std::size_t EditedText::skip(std::size_t at) const {
  return (is_any(at, {"(", "[", "{"}) ? partner(at) : at) + 1;
}

std::size_t EditedText::find(std::size_t at,
                             std::initializer_list<std::string_view> choices) const {
  for (; at < size(); at = skip(at)) {
    if (is_any(at, choices)) return at;
    if (is_any(at, {";", ")", "]", "}"})) break;
  }
  return kNowhere;
}

std::string EditedText::spelling(std::size_t first, std::size_t end) const {
  std::string line;
  for (std::size_t at = first; at < std::min(end, size()); ++at) {
    if (at > first && tokens_[at - 1].text.end() != tokens_[at].text.begin()) line += ' ';
    line += tokens_[at].text;
  }
  return line;
}

void EditedText::insert_before(std::size_t at, const std::string& text) {
  if (at < size()) edits_[at].before += text;
}

void EditedText::insert_after(std::size_t at, const std::string& text) {
  if (at < size()) edits_[at].after += text;
}

void EditedText::replace(std::size_t first, std::size_t end, const std::string& text) {
  for (std::size_t at = first; at < std::min(end, size()); ++at) {
    edits_[at].instead = at == first ? text : std::string();
  }
}

std::string EditedText::result() const {
  std::string out;
  std::size_t copied = 0;
  for (const auto& [at, edit] : edits_) {
    const std::string_view token = tokens_[at].text;
    const std::size_t start = token.data() - text_.data();
    out += text_.substr(copied, start - copied);
    out += edit.before;
    if (edit.instead) {
      // Padding keeps the columns of what follows, where it can.
      out += *edit.instead;
      out.append(token.size() - std::min(token.size(), edit.instead->size()), ' ');
      out.append(std::count(token.begin(), token.end(), '\n'), '\n');
    } else {
      out += token;
    }
    out += edit.after;
    copied = start + token.size();
  }
  return out += text_.substr(copied);
}

}  // namespace sil::emulator
