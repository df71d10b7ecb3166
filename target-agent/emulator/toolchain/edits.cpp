#include "target-agent/emulator/toolchain/edits.h"

#include <algorithm>

namespace sil::emulator {

std::size_t EditedText::skip(std::size_t at) const {
  return (tokens_[at].is({"(", "[", "{"}) ? partner(at) : at) + 1;
}

std::size_t EditedText::find(std::size_t at, cxx::Texts choices) const {
  for (; at < size(); at = skip(at)) {
    if (tokens_[at].is(choices)) return at;
    if (tokens_[at].is({";", ")", "]", "}"})) break;
  }
  return kNowhere;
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
    const std::size_t start = tokens_[at].offset;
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
