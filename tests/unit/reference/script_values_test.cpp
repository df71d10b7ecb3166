#include "host/reference/script_values.h"

#include <gmock/gmock.h>

#include "common/numbers/number_types.h"
#include "tests/unit/reference/one_case.h"

namespace sil::reference {
namespace {

using ::testing::StartsWith;
using ::testing::ThrowsMessage;

TEST(ScriptValues, ArraysOfEachTypeComeBackInTheOrderThatTheyWereWritten) {
  os::SharedArena arena(std::size_t{1} << 20);
  const Tensor numbers = testing::tensor_of({1, 0, 0, 1, 1, 0}, arena);
  std::string text;
  std::vector<Scalar> written;
  for (const NumberType& type : number_types()) {
    if (type.numpy_name.empty()) continue;
    write_array(numbers, type.scalar, false, {2, 3}, text);
    written.push_back(type.scalar);
  }
  std::string_view rest = text;
  for (const Scalar scalar : written) {
    const data::Array array = read_array(rest);
    EXPECT_EQ(array.scalar, scalar);
    EXPECT_EQ(array.shape, (Shape{2, 3}));
    const Tensor converted = numbers.copy_as(scalar);
    EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(array.bytes)), converted.bytes()));
  }
  EXPECT_EQ(rest, "");
}

TEST(ScriptValues, AComplexNumberCountsAsOne) {
  os::SharedArena arena(std::size_t{1} << 20);
  std::string text;
  write_array(testing::tensor_of({1, 2, 3, 4}, arena), Scalar::f32, true, {2}, text);
  EXPECT_THAT(text, StartsWith("float32 1 1 2\n"));
  std::string_view rest = text;
  EXPECT_EQ(read_array(rest).bytes.size(), 4 * sizeof(float));
}

TEST(ScriptValues, ADamagedReplyIsRefused) {
  const auto refuses = [](std::string_view text, const char* why) {
    const auto read = [text] {
      std::string_view rest = text;
      return read_array(rest);
    };
    EXPECT_THAT(read, ThrowsMessage<data::Unusable>(why)) << text;
  };
  refuses("", "can't be read");
  refuses("float128 0 0\n0123456789abcdef", "can't be read");
  refuses("uint8 0 2 3\nabc", "can't be read");
  refuses("int16 0 1 2\nabc", "is cut short");
}

}  // namespace
}  // namespace sil::reference
