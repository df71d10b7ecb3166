#include "target-agent/build/retyping.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <random>

#include "common/cxx/tokens.h"

namespace sil::build {
namespace {

// Such as 1.5, 1e3f and 0x1p-4, but not 0x1f.
bool is_floating_literal(const cxx::Token& token) {
  const bool is_hexadecimal = token.text.starts_with("0x") || token.text.starts_with("0X");
  return token.kind == cxx::Token::Kind::number &&
         token.text.find_first_of(is_hexadecimal ? "pP" : ".eE") != std::string_view::npos;
}

// Equal constants move alike.
double factor_for(const std::string& literal, int nudge) {
  constexpr double kLargestNudge = 0x1p-21;
  const double value = std::strtod(literal.c_str(), nullptr);
  if (nudge == 0 || value * 4096 == std::trunc(value * 4096)) return 1;
  std::mt19937 random(std::bit_cast<std::uint32_t>(static_cast<float>(value)) + std::abs(nudge));
  return 1 + (nudge < 0 ? -1 : 1) * kLargestNudge * static_cast<std::int32_t>(random()) * 0x1p-31;
}

std::string widened(const cxx::Token& token, int nudge) {
  std::string text(token.text);
  if (token == "float") return "double";
  if (is_floating_literal(token))
    return fmt::format("({} * {:.17e})", text, factor_for(text, nudge));
  if (token.is({"sqrtf", "fabsf", "fmaxf", "fminf", "fmaf", "expf", "logf", "powf", "sinf", "cosf",
                "tanhf", "hypotf"}))
    text.pop_back();
  return text;
}

std::string narrowed(const cxx::Token& token, std::string_view word_before) {
  std::string text(token.text);
  if (token == "double" && word_before != "long") return "float";
  return is_floating_literal(token) &&
                 (text.back() == '.' || (text.back() >= '0' && text.back() <= '9'))
             ? text + "f"
             : text;
}

}  // namespace

std::string retyped(std::string_view preprocessed, bool is_wider, int nudge,
                    const std::function<bool(const std::string& file)>& is_users) {
  std::string result;
  bool is_in_users_file = false;
  std::string_view word_before;
  for (bool starts_line = true; !preprocessed.empty();) {
    if (starts_line && preprocessed.starts_with('#')) {
      const std::string_view line = preprocessed.substr(0, preprocessed.find('\n'));
      if (const auto marker = cxx::line_marker_in(line)) is_in_users_file = is_users(marker->file);
      result += line;
      preprocessed.remove_prefix(line.size());
      starts_line = false;
      continue;
    }
    const cxx::Token token = cxx::first_token_of(preprocessed);
    if (is_in_users_file) {
      result += is_wider ? widened(token, nudge) : narrowed(token, word_before);
    } else {
      result += token.text;
    }
    if (token.is_word()) word_before = token.text;
    starts_line = token.kind == cxx::Token::Kind::newline;
    preprocessed.remove_prefix(token.text.size());
  }
  return result;
}

}  // namespace sil::build
