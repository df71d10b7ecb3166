#include "host/reference/script_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "common/numbers/number_types.h"

namespace sil::reference {
namespace {

Tensor write_line_of(const Tensor& numbers, Scalar scalar, bool is_complex, const Shape& shape,
                     std::string& to) {
  to += fmt::format("{} {:d} {} {}\n", number_type(scalar).numpy_name, is_complex, shape.size(),
                    fmt::join(shape, " "));
  return numbers.scalar() == scalar ? numbers : numbers.copy_as(scalar);
}

}  // namespace

void write_array(const Tensor& numbers, Scalar scalar, bool is_complex, const Shape& shape,
                 std::string& to) {
  const Tensor converted = write_line_of(numbers, scalar, is_complex, shape, to);
  to.append(reinterpret_cast<const char*>(converted.at(0)), converted.bytes().size());
}

std::string place_of(const Tensor& numbers) {
  return fmt::format("{}:{}", numbers.arena().path(), numbers.offset());
}

Tensor point_to_array(const Tensor& numbers, Scalar scalar, bool is_complex, const Shape& shape,
                      std::string& to) {
  std::string line;
  Tensor converted = write_line_of(numbers, scalar, is_complex, shape, line);
  to += fmt::format("{} {}", place_of(converted), line);
  return converted;
}

bool take_placed(std::string_view& text) {
  constexpr std::string_view kPlaced = "placed\n";
  if (!text.starts_with(kPlaced)) return false;
  text.remove_prefix(kPlaced.size());
  return true;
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
  const auto known = std::ranges::find(number_types(), name, &NumberType::numpy_name);
  if (!line || known == number_types().end()) throw data::Unusable("can't be read");
  array.scalar = known->scalar;
  if (array.needed_bytes() > text.size()) throw data::Unusable("is cut short");
  array.bytes = text.substr(0, array.needed_bytes());
  text.remove_prefix(array.bytes.size());
  return array;
}

}  // namespace sil::reference
