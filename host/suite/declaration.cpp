#include "host/suite/declaration.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "common/numbers/number_types.h"
#include "host/suite/values.h"
#include "host/suite/words.h"

namespace sil::suite {
namespace {

constexpr std::size_t kMostDimensions = 16;

struct Type {
  ElementType element;
  std::string spelling;
};
using Types = std::map<std::string, Type, std::less<>>;

Types all_types() {
  Types types;
  for (const NumberType& number : number_types()) {
    for (const auto& [names, lanes] : number.spellings) {
      for (const std::string_view name : names)
        types[std::string(name)] = {{number.scalar, lanes}, std::string(names.front())};
    }
    for (const std::string_view stem : number.vector_stems) {
      for (unsigned lanes = 1; lanes <= 4; ++lanes) {
        const std::string name = fmt::format("{}{}", stem, lanes);
        types[name] = {{number.scalar, lanes}, name};
      }
    }
  }
  return types;
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  while (!(text = trimmed(text)).empty()) {
    words.push_back(text.substr(0, text.find_first_of(" \t\r\n")));
    text.remove_prefix(words.back().size());
  }
  return words;
}

const Types kTypes = all_types();

// Nothing unless it is `type* name = nullptr`. The type is pasted into generated code.
std::optional<Declared> null_pointer_in(std::string_view text) {
  const std::size_t sign = text.find('=');
  const std::size_t star = text.rfind('*', sign);
  if (sign == std::string_view::npos || star == std::string_view::npos ||
      !is_among(trimmed(text.substr(sign + 1)), {"nullptr", "NULL", "0"}))
    return std::nullopt;
  const std::string_view type = text.substr(0, star + 1);
  const std::string_view name = trimmed(text.substr(star + 1, sign - star - 1));
  const auto is_of_type = [](char c) {
    return is_word_character(c) || std::string_view(" :*<>,").find(c) != std::string_view::npos;
  };
  if (!is_identifier(name) || !is_word_character(type[0]) || !std::ranges::all_of(type, is_of_type))
    return std::nullopt;
  return Declared{.name = std::string(name),
                  .type = {Scalar::u64},
                  .cpp_type = std::string(type),
                  .declaration = std::string(text),
                  .is_null = true};
}

bool is_path_of_fields(std::string_view name) {
  const std::size_t dot = name.find('.');
  return is_identifier(name.substr(0, dot)) &&
         (dot == std::string_view::npos || is_path_of_fields(name.substr(dot + 1)));
}

Declaration parse(std::string_view text, const Records& records, const EnumFinder& find_enum,
                  bool is_field) {
  static const std::map<std::string_view, Role> kRoles = {
      {"in", Role::in}, {"out", Role::out}, {"inout", Role::inout}, {"scratch", Role::scratch}};
  text = trimmed(text);
  require_ascii(text);
  const auto mistake = [&](std::string_view cause) {
    return Mistake(fmt::format("in {}: {}", in_quotes(text), cause));
  };

  if (const auto null = is_field ? std::nullopt : null_pointer_in(text)) return {*null};
  Declaration result;
  Declared& argument = result.declared;
  argument.declaration = text;
  std::string head(text.substr(0, text.find('[')));
  result.is_pointer = is_field && std::ranges::count(head, '*') == 1 && head.size() == text.size();
  if (result.is_pointer) std::ranges::replace(head, '*', ' ');
  if (head.find_first_of("*&=") != std::string_view::npos) {
    throw mistake(
        is_field
            ? R"(a field may be one plain pointer, such as "float* data")"
            : R"(declare a pointer as an array with a role, such as "in float x[n]", or as "float* x = nullptr")");
  }
  for (std::string_view rest = text.substr(head.size()); !rest.empty();) {
    const std::size_t end = rest.find(']');
    if (rest[0] != '[') throw mistake("unexpected " + in_quotes(rest));
    if (end == std::string_view::npos) throw mistake(R"(a "]" is missing)");
    if (trimmed(rest.substr(1, end - 1)).empty()) throw mistake("a dimension needs a size");
    result.dimensions.emplace_back(rest.substr(1, end - 1));
    rest = trimmed(rest.substr(end + 1));
  }
  if (result.dimensions.size() > kMostDimensions) {
    throw mistake(fmt::format("more than {} dimensions", kMostDimensions));
  }

  std::vector<std::string_view> words = words_of(head);
  std::erase(words, "const");
  std::erase(words, "struct");
  std::erase(words, "enum");
  if (!is_field && !words.empty() && kRoles.contains(words.front())) {
    argument.role = kRoles.at(words.front());
    words.erase(words.begin());
  }
  static const std::vector<std::string_view> kKeywords = {"int",  "long",  "short",  "char",
                                                          "bool", "float", "double", "unsigned"};
  if (words.size() < 2 || std::count(kKeywords.begin(), kKeywords.end(), words.back()) != 0) {
    throw mistake("a type and a name are needed");
  }
  argument.name = words.back();
  words.pop_back();
  if (!(is_array(argument.role) ? is_path_of_fields : is_identifier)(argument.name))
    throw mistake(in_quotes(argument.name) + " is not a C++ name");
  if (!is_field && argument.role == Role::value && !result.dimensions.empty()) {
    throw mistake("an array starts with its role: in, out, inout or scratch");
  }
  if (argument.role != Role::value && result.dimensions.empty()) {
    throw mistake(fmt::format("only an array has a role; one element is {}[1]", argument.name));
  }

  std::string type = fmt::format("{}", fmt::join(words, " "));
  if (constexpr std::string_view kEmx = "emxArray_";
      result.is_pointer && type.starts_with(kEmx) && !records.contains(type)) {
    result.emx_type = std::exchange(type, type.substr(kEmx.size()));
    if (!kTypes.contains(type)) throw mistake("an emxArray in a struct can only hold numbers");
  }
  argument.rank = result.dimensions.size();
  argument.cpp_type = type;
  if (type == "cudaStream_t") {
    if (is_field || argument.role != Role::value)
      throw mistake("a stream is passed by itself, without a role");
    argument.role = Role::stream;
    argument.type = {Scalar::u64};
    return result;
  }
  if (const auto record = records.find(type); record != records.end()) {
    argument.record = record->second;
    argument.type = {Scalar::u8, static_cast<unsigned>(record->second->bytes)};
    return result;
  }
  if (result.is_pointer && type == "void") return result;
  if (!kTypes.contains(type) && find_enum) argument.enumeration = find_enum(type);
  const auto found =
      kTypes.find(argument.enumeration ? argument.enumeration->underlying_type : type);
  if (found == kTypes.end()) {
    std::vector<std::string> names;
    for (const auto& each : kTypes) names.push_back(each.first);
    for (const auto& each : records) names.push_back(each.first);
    throw mistake("unknown type " + in_quotes(type) + suggestion(type, names));
  }
  argument.type = found->second.element;
  argument.cpp_type = found->second.spelling;
  return result;
}

}  // namespace

Declaration parse_declaration(std::string_view text, const Records& records,
                              const EnumFinder& find_enum) {
  return parse(text, records, find_enum, false);
}

Declaration parse_field(std::string_view text, const Records& records) {
  return parse(text, records, {}, true);
}

bool is_built_in_type(std::string_view name) { return kTypes.contains(name); }

}  // namespace sil::suite
