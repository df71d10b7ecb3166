#include "host/data/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

namespace sil::data {
namespace {
using Json = nlohmann::json;

constexpr std::string_view kMark = "\x93NUMPY";
constexpr std::size_t kLongestHeader = 1 << 16;
constexpr int kDeepestNesting = 32;

const std::map<std::string, std::pair<Scalar, bool>, std::less<>> kTypes = {
    {"b1", {Scalar::boolean, false}}, {"i1", {Scalar::i8, false}},  {"u1", {Scalar::u8, false}},
    {"i2", {Scalar::i16, false}},     {"u2", {Scalar::u16, false}}, {"i4", {Scalar::i32, false}},
    {"u4", {Scalar::u32, false}},     {"i8", {Scalar::i64, false}}, {"u8", {Scalar::u64, false}},
    {"f2", {Scalar::f16, false}},     {"f4", {Scalar::f32, false}}, {"f8", {Scalar::f64, false}},
    {"c8", {Scalar::f32, true}},      {"c16", {Scalar::f64, true}}};

// The header is a Python dict, which is JSON but for its quotes, tuples, truths and last commas.
Json parse_header(std::string_view python) {
  std::string json;
  bool is_quoted = false;
  int depth = 0;
  for (char c : python) {
    if (c == '\'' || c == '"') {
      is_quoted = !is_quoted;
      c = '"';
    } else if (!is_quoted) {
      if (c == ' ' || c == 'L') continue;
      c = c == '('   ? '['
          : c == ')' ? ']'
                     : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
      if ((c == ']' || c == '}') && json.ends_with(',')) json.pop_back();
      depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
      if (depth > kDeepestNesting) throw Unusable("has a damaged header");
    }
    json += c;
  }
  return Json::parse(json);
}

Shape shape_in(const Json& list) {
  Shape shape;
  for (const Json& length : list.get_ref<const Json::array_t&>()) {
    shape.push_back(length.get_ref<const Json::number_unsigned_t&>());
  }
  if (shape.size() > kDeepestNesting) throw Unusable("has too many dimensions");
  return shape;
}

// In bytes, of "<f4" or of a structured type's list of fields.
std::size_t size_of_type(const Json& type) {
  if (type.is_string()) {
    const auto& text = type.get_ref<const std::string&>();
    if (text.find('O') != std::string::npos) {
      throw Unusable("holds pickled Python objects, not numbers; save an array of a numeric dtype");
    }
    const std::size_t size = text.size() > 2 ? std::strtoul(text.c_str() + 2, nullptr, 10) : 0;
    return Array{Scalar::u8, false, {size, text.find('U') != std::string::npos ? 4U : 1U}}
        .needed_bytes();
  }
  std::size_t total = 0;
  for (const Json& field : type.get_ref<const Json::array_t&>()) {
    Shape shape = field.size() > 2 ? shape_in(field.at(2)) : Shape();
    shape.push_back(size_of_type(field.at(1)));
    total += Array{Scalar::u8, false, shape}.needed_bytes();
  }
  return total;
}

// `elements` are of the structured `type`, and become those of its field `name`. Returns its type.
const Json& take_field(const Json& type, std::string_view name, Shape& shape,
                       std::string& elements) {
  std::size_t offset = 0;
  std::vector<std::string> names;
  for (const Json& field : type) {
    const std::size_t size = size_of_type(Json::array({field}));
    names.push_back(field.at(0).get<std::string>());
    if (names.back() == name && !name.empty()) {
      std::string taken;
      for (std::size_t at = 0, step = size_of_type(type); at < elements.size(); at += step) {
        taken.append(elements, at + offset, size);
      }
      elements = std::move(taken);
      const Shape more = field.size() > 2 ? shape_in(field.at(2)) : Shape();
      shape.insert(shape.end(), more.begin(), more.end());
      return field.at(1);
    }
    offset += size;
  }
  std::erase(names, "");
  throw Unusable(
      fmt::format("{} the fields {}",
                  name.empty() ? "needs a name for one of" : fmt::format("has no {}, only", name),
                  fmt::join(names, ", ")));
}

Array array_in(const Json& header, std::string_view body, std::string_view field) {
  const Json* type = &header.at("descr");
  const std::size_t element_bytes = size_of_type(*type);
  Array array{Scalar::u8, false, shape_in(header.at("shape"))};
  array.shape.push_back(element_bytes);
  const std::size_t needed = array.needed_bytes();
  array.shape.pop_back();
  if (body.size() != needed) {
    throw Unusable(fmt::format("{}: it has {} bytes of data, but {} needs {}",
                               body.size() < needed ? "is cut short" : "holds more than one array",
                               body.size(), shape_text(array.shape), needed));
  }
  array.bytes = body;
  if (header.at("fortran_order").get<bool>() && needed > 0) {
    copy_to_row_major(reinterpret_cast<const std::byte*>(body.data()), array.data(), array.shape,
                      element_bytes);
  }
  while (!type->is_string()) {
    const std::string_view name = field.substr(0, field.find('.'));
    field.remove_prefix(std::min(field.size(), name.size() + 1));
    type = &take_field(*type, name, array.shape, array.bytes);
  }
  if (!field.empty()) throw Unusable(fmt::format("is a plain array, without a field {}", field));

  const auto& text = type->get_ref<const std::string&>();
  const auto known =
      kTypes.find(std::string_view(text).substr(std::min<std::size_t>(1, text.size())));
  if (known == kTypes.end())
    throw Unusable(fmt::format("has the dtype {}, which is no number that is known", text));
  std::tie(array.scalar, array.is_complex) = known->second;
  const std::size_t size = size_of(array.scalar);
  for (std::size_t at = 0; text[0] == '>' && at < array.bytes.size(); at += size) {
    std::reverse(array.data() + at, array.data() + at + size);
  }
  return array;
}

}  // namespace

Array read_npy(std::string_view file, std::string_view field) {
  if (!file.starts_with(kMark.substr(0, file.size()))) {
    throw Unusable(file.starts_with('\x80') ? "is a pickle, not an array that numpy.save wrote"
                                            : "is not a .npy file");
  }
  // The mark, two bytes of version, and the header's length, in two bytes or since version 2 four.
  const std::size_t length_at = kMark.size() + 2;
  const std::size_t header_at =
      length_at + (file.size() > kMark.size() && file[kMark.size()] == 1 ? 2 : 4);
  std::uint32_t length = 0;
  if (file.size() >= header_at) std::memcpy(&length, &file[length_at], header_at - length_at);
  if (length > kLongestHeader) throw Unusable("has a damaged header");
  if (file.size() < header_at + length) throw Unusable("is cut short, within its header");
  try {
    return array_in(parse_header(file.substr(header_at, length)), file.substr(header_at + length),
                    field);
  } catch (const Json::exception&) {
    throw Unusable("has a damaged header");
  }
}

std::string npy_of(Scalar scalar, bool is_complex, const Shape& shape,
                   std::span<const std::byte> numbers) {
  const auto type = std::find_if(kTypes.begin(), kTypes.end(), [&](const auto& known) {
    return known.second == std::pair(scalar, is_complex);
  });
  if (type == kTypes.end()) throw Unusable("has a type that NumPy lacks");
  std::string header =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': (", type->first);
  for (const std::uint64_t length : shape) header += fmt::format("{},", length);
  header += ")}";
  // The data start at a multiple of 64 bytes.
  constexpr std::size_t kPrefix = kMark.size() + 4;
  header.append(63 - (kPrefix + header.size()) % 64, ' ').push_back('\n');
  std::string file(kMark);
  file += {1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  return file.append(header).append(reinterpret_cast<const char*>(numbers.data()), numbers.size());
}

}  // namespace sil::data
