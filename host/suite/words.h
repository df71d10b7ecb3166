#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sil::suite {

bool is_digit(char c);
// A letter, a digit or an underscore.
bool is_word_character(char c);
bool is_identifier(std::string_view text);

// Throws Mistake otherwise. A pasted no-break space or dash looks right in any other message.
void require_ascii(std::string_view text);

std::string_view trimmed(std::string_view text);

// In double quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

// To end a message about an unknown word: `; did you mean "grid"?`. Empty without candidates.
std::string suggestion(std::string_view word, std::span<const std::string> candidates);

}  // namespace sil::suite
