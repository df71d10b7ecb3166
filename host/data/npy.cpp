#include "host/data/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <nlohmann/json.hpp>

#include "common/numbers/number_types.h"
#include "host/data/python_literal.h"

namespace sil::data {
namespace {
using Json = nlohmann::json;

constexpr std::string_view kMark = "\x93NUMPY";
constexpr std::size_t kMostDimensions = 32;

// The code of a type in a header, without its byte order: "f4", "c16". It is empty if NumPy lacks
// the type.
std::string code_of(const NumberType& type, bool is_complex) {
  if (type.numpy_name.empty()) return "";
  if (!is_complex) return fmt::format("{}{}", type.numpy_name[0], size_of(type.scalar));
  return holds_all_of(type.scalar, Scalar::f32) ? fmt::format("c{}", 2 * size_of(type.scalar)) : "";
}

// The type of the numbers that `dtype`, such as "<f4", stands for, and whether they are complex.
std::pair<Scalar, bool> numbers_meant_by(const std::string& dtype) {
  for (const NumberType& type : number_types()) {
    for (const bool is_complex : {false, true}) {
      if (dtype.size() > 1 && dtype.substr(1) == code_of(type, is_complex))
        return {type.scalar, is_complex};
    }
  }
  throw Unusable(fmt::format("has the dtype {}, which is no number that is known", dtype));
}

struct Parts {
  Json header;
  std::string_view body;
};

Parts parts_of(std::string_view file) {
  if (!file.starts_with(kMark.substr(0, file.size()))) {
    throw Unusable(file.starts_with('\x80') ? "is a pickle, not an array that numpy.save wrote"
                                            : "is not a .npy file");
  }
  // The mark, two bytes of version, and the header's length, in two bytes or since version 2 four.
  const int version = file.size() > kMark.size() ? file[kMark.size()] : 0;
  const std::size_t length_at = kMark.size() + 2;
  const std::size_t header_at = length_at + (version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  if (file.size() >= header_at) std::memcpy(&length, &file[length_at], header_at - length_at);
  if (header_at + length > kLongestNpyStart)
    throw Unusable(fmt::format("has a header of more than {} MiB", kLongestNpyStart >> 20));
  if (file.size() < header_at + length) throw Unusable("is cut short, within its header");
  std::optional<Json> header = parse_python_literal(
      file.substr(header_at, length), version < 3 ? Encoding::latin1 : Encoding::utf8);
  if (!header) throw Unusable("has a damaged header");
  return {*std::move(header), file.substr(header_at + length)};
}

Shape shape_in(const Json& list) {
  Shape shape;
  for (const Json& length : list.get_ref<const Json::array_t&>()) {
    shape.push_back(length.get_ref<const Json::number_unsigned_t&>());
  }
  if (shape.size() > kMostDimensions) throw Unusable("has too many dimensions");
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

// A field with a title has the pair of its title and its name.
const std::string& name_of_field(const Json& field) {
  const Json& label = field.at(0);
  return (label.is_array() ? label.at(1) : label).get_ref<const std::string&>();
}

// The position of a field in its struct, for each level of nesting.
using Route = std::vector<std::size_t>;

// A field that is no struct.
struct Leaf {
  // Such as "pose.x".
  std::string name;
  Route route;
};

// A plain array is one leaf without a name. Padding, which has no name either, is left out.
std::vector<Leaf> leaves_of(const Json& type) {
  if (type.is_string()) return {Leaf()};
  std::vector<Leaf> leaves;
  for (std::size_t i = 0; i < type.size(); ++i) {
    const std::string& name = name_of_field(type.at(i));
    if (name.empty()) continue;
    for (Leaf& leaf : leaves_of(type.at(i).at(1))) {
      leaf.name = leaf.route.empty() ? name : name + "." + leaf.name;
      leaf.route.insert(leaf.route.begin(), i);
      leaves.push_back(std::move(leaf));
    }
  }
  return leaves;
}

// A suite can't spell the spaces around a name, so they count only where that tells fields apart.
std::vector<Route> routes_to(const std::vector<Leaf>& leaves, std::string_view name) {
  std::vector<Route> same;
  std::vector<Route> padded;
  for (const Leaf& leaf : leaves) {
    if (leaf.name == name) {
      same.push_back(leaf.route);
    } else if (boost::trim_copy(leaf.name) == name) {
      padded.push_back(leaf.route);
    }
  }
  return same.empty() ? padded : same;
}

Route route_to(const Json& type, std::string_view name) {
  const std::vector<Leaf> leaves = leaves_of(type);
  const std::vector<Route> routes = routes_to(leaves, name);
  if (routes.size() == 1) return routes[0];
  if (routes.size() > 1) {
    throw Unusable(fmt::format("has {} fields called {}; save them under names that differ",
                               routes.size(), name));
  }
  if (type.is_string()) throw Unusable(fmt::format("is a plain array, without a field {}", name));
  std::vector<std::string_view> names(leaves.size());
  std::transform(leaves.begin(), leaves.end(), names.begin(),
                 [](const Leaf& leaf) -> std::string_view { return leaf.name; });
  throw Unusable(
      fmt::format("{} the fields {}",
                  name.empty() ? "needs a name for one of" : fmt::format("has no {}, only", name),
                  fmt::join(names, ", ")));
}

// The elements of `array` are of the structured `type`, and become those of the field at
// `position`. Returns the type of that field.
const Json& take_field(const Json& type, std::size_t position, Array& array) {
  std::size_t offset = 0;
  for (std::size_t i = 0; i < position; ++i) offset += size_of_type(Json::array({type.at(i)}));
  const Json& field = type.at(position);
  const std::size_t size = size_of_type(Json::array({field}));
  std::string taken;
  for (std::size_t at = 0, step = size_of_type(type); at < array.bytes.size(); at += step) {
    taken.append(array.bytes, at + offset, size);
  }
  array.bytes = std::move(taken);
  const Shape more = field.size() > 2 ? shape_in(field.at(2)) : Shape();
  array.shape.insert(array.shape.end(), more.begin(), more.end());
  return field.at(1);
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
  for (const std::size_t position : route_to(*type, field))
    type = &take_field(*type, position, array);

  const auto& text = type->get_ref<const std::string&>();
  std::tie(array.scalar, array.is_complex) = numbers_meant_by(text);
  const std::size_t size = size_of(array.scalar);
  for (std::size_t at = 0; text[0] == '>' && at < array.bytes.size(); at += size) {
    std::reverse(array.data() + at, array.data() + at + size);
  }
  return array;
}

}  // namespace

Array read_npy(std::string_view file, std::string_view field) try {
  const Parts parts = parts_of(file);
  return array_in(parts.header, parts.body, field);
} catch (const Json::exception&) {
  throw Unusable("has a damaged header");
}

bool npy_has(std::string_view start, std::string_view field) try {
  return !routes_to(leaves_of(parts_of(start).header.at("descr")), field).empty();
} catch (const Json::exception&) {
  throw Unusable("has a damaged header");
}

std::string npy_of(Scalar scalar, bool is_complex, const Shape& shape,
                   std::span<const std::byte> numbers) {
  const std::string code = code_of(number_type(scalar), is_complex);
  if (code.empty() && is_narrower_than_float(scalar)) {
    std::vector<float> floats(numbers.size() / size_of(scalar));
    convert(scalar, numbers.data(), Scalar::f32, floats.data(), floats.size());
    return npy_of(Scalar::f32, is_complex, shape, std::as_bytes(std::span(floats)));
  }
  if (code.empty()) throw Unusable("has a type that NumPy lacks");
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': (", code);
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
