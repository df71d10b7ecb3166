#include "host/suite/declaration.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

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
  // The first name is the one that CUDA C++ gets.
  const auto add = [&](ElementType element, const std::vector<std::string>& names) {
    for (const std::string& name : names) types[name] = {element, names.front()};
  };
  add({Scalar::boolean}, {"bool", "boolean_T"});
  add({Scalar::f32}, {"float", "real32_T"});
  add({Scalar::f64}, {"double", "real_T", "real64_T"});
  add({Scalar::f16}, {"__half", "half"});
  add({Scalar::f16, 2}, {"__half2", "half2"});
  add({Scalar::bf16}, {"__nv_bfloat16", "nv_bfloat16", "bfloat16"});
  add({Scalar::bf16, 2}, {"__nv_bfloat162", "nv_bfloat162", "bfloat162"});
  add({Scalar::f32, 2}, {"cuComplex", "cuFloatComplex", "cufftComplex", "creal32_T"});
  add({Scalar::f64, 2}, {"cuDoubleComplex", "cufftDoubleComplex", "creal_T", "creal64_T"});
  add({Scalar::i8}, {"char", "char_T"});
  add({Scalar::i8}, {"signed char"});
  add({Scalar::u8}, {"unsigned char"});
  add({Scalar::i32}, {"int", "signed", "signed int"});
  add({Scalar::u32}, {"unsigned int", "unsigned", "uint"});
  add({Scalar::u64}, {"size_t", "std::size_t"});
  add({Scalar::i64}, {"ptrdiff_t", "std::ptrdiff_t"});

  const auto add_vectors = [&](const std::string& stem, Scalar scalar) {
    for (unsigned lanes = 1; lanes <= 4; ++lanes)
      add({scalar, lanes}, {stem + std::to_string(lanes)});
  };
  add_vectors("float", Scalar::f32);
  add_vectors("double", Scalar::f64);
  const auto add_integers = [&](const std::string& stem, Scalar with_sign, Scalar without) {
    add_vectors(stem, with_sign);
    add_vectors("u" + stem, without);
    const std::string exact = fmt::format("int{}_t", 8 * size_of(with_sign));
    const std::string in_matlab = fmt::format("int{}_T", 8 * size_of(with_sign));
    add({with_sign}, {exact, "std::" + exact, in_matlab});
    add({without}, {"u" + exact, "std::u" + exact, "u" + in_matlab});
    if (stem == "char" || stem == "int") return;
    const std::string name = stem == "longlong" ? "long long" : stem;
    add({with_sign}, {name, name + " int", "signed " + name, "signed " + name + " int"});
    add({without}, {"unsigned " + name, "unsigned " + name + " int"});
  };
  add_integers("char", Scalar::i8, Scalar::u8);
  add_integers("short", Scalar::i16, Scalar::u16);
  add_integers("int", Scalar::i32, Scalar::u32);
  add_integers("long", Scalar::i64, Scalar::u64);
  add_integers("longlong", Scalar::i64, Scalar::u64);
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

Declaration parse(std::string_view text, const Records& records, bool is_field) {
  static const std::map<std::string_view, Role> kRoles = {
      {"in", Role::in}, {"out", Role::out}, {"inout", Role::inout}, {"scratch", Role::scratch}};
  text = trimmed(text);
  require_ascii(text);
  const auto mistake = [&](std::string_view cause) {
    return Mistake(fmt::format("in {}: {}", in_quotes(text), cause));
  };

  Declaration result;
  Declared& argument = result.declared;
  argument.declaration = text;
  const std::string_view head = text.substr(0, text.find('['));
  if (head.find_first_of("*&") != std::string_view::npos) {
    throw mistake(R"(declare a pointer as an array with a role, such as "in float x[n]")");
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
  if (!is_identifier(argument.name)) throw mistake(in_quotes(argument.name) + " is not a C++ name");
  if (!is_field && argument.role == Role::value && !result.dimensions.empty()) {
    throw mistake("an array starts with its role: in, out, inout or scratch");
  }
  if (argument.role != Role::value && result.dimensions.empty()) {
    throw mistake(fmt::format("only an array has a role; one element is {}[1]", argument.name));
  }

  const std::string type = fmt::format("{}", fmt::join(words, " "));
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
  const auto found = kTypes.find(type);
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

Declaration parse_declaration(std::string_view text, const Records& records) {
  return parse(text, records, false);
}

Declaration parse_field(std::string_view text, const Records& records) {
  return parse(text, records, true);
}

bool is_built_in_type(std::string_view name) { return kTypes.contains(name); }

}  // namespace sil::suite
