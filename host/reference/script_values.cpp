#include "host/reference/script_values.h"

#include <fmt/format.h>

#include <array>
#include <sstream>

namespace sil::reference {
namespace {

// NumPy's, in the order of Scalar. It has no 16-bit floats that Octave has too.
constexpr std::array<std::string_view, 14> kNames = {
    "",       "bool",  "int8",   "uint8", "int16", "uint16",  "int32",
    "uint32", "int64", "uint64", "",      "",      "float32", "float64"};

}  // namespace

void write_array(const Tensor& numbers, Scalar scalar, bool is_complex, const Shape& shape,
                 std::string& to) {
  to += fmt::format("{} {:d} {} {}\n", kNames.at(static_cast<std::size_t>(scalar)), is_complex,
                    shape.size(), fmt::join(shape, " "));
  const Tensor converted = numbers.scalar() == scalar ? numbers : numbers.copy_as(scalar);
  to.append(reinterpret_cast<const char*>(converted.at(0)), converted.bytes().size());
}

data::Array read_array(std::string_view& text) {
  const std::size_t end = text.find('\n');
  std::istringstream line(std::string(text.substr(0, end)));
  text.remove_prefix(std::min(end, text.size() - 1) + 1);
  std::string name;
  std::size_t rank = 0;
  data::Array array;
  line >> name >> array.is_complex >> rank;
  for (std::uint64_t length = 0; array.shape.size() < rank && line >> length;)
    array.shape.push_back(length);
  const auto* known = std::find(kNames.begin(), kNames.end(), name);
  if (!line || known == kNames.end()) throw data::Unusable("can't be read");
  array.scalar = static_cast<Scalar>(known - kNames.begin());
  if (array.needed_bytes() > text.size()) throw data::Unusable("is cut short");
  array.bytes = text.substr(0, array.needed_bytes());
  text.remove_prefix(array.bytes.size());
  return array;
}

}  // namespace sil::reference
