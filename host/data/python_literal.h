#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

namespace sil::data {

enum class Encoding { latin1, utf8 };

// Parses what Python's repr() gives for dicts, lists, tuples, strings, natural numbers, truths and
// None. Tuples become arrays, and strings become UTF-8. Returns nothing for any other text.
std::optional<nlohmann::json> parse_python_literal(std::string_view text, Encoding encoding);

}  // namespace sil::data
