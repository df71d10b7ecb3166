#include "common/os/linker_names.h"

#include <gmock/gmock.h>

namespace sil::os {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

TEST(LinkerNames, FunctionsAreFoundByTheirCppNames) {
  const std::string_view names =
      "_Z5scaleiPKfPf, _ZN2ns6reduceIfLj256EEEvPT_, _Z7rescalev, _ZN12_GLOBAL__N_14tickEv, "
      "_Z5scaleiPKfPf_param_0";
  const std::vector<CppFunction> scale = cpp_functions_in(names, "scale");
  ASSERT_THAT(scale, SizeIs(1));
  EXPECT_THAT(scale[0].parameters, ElementsAre("int", "float const*", "float*"));
  EXPECT_THAT(cpp_functions_in(names, "ns::reduce<float, 256>"), SizeIs(1));
  EXPECT_THAT(cpp_functions_in(names, "ns::reduce"), SizeIs(1));
  EXPECT_THAT(cpp_functions_in(names, "tick"), SizeIs(1));
  EXPECT_THAT(cpp_functions_in(names, "ns::reduce<float, 25>"), IsEmpty());
  EXPECT_THAT(cpp_functions_in(names, "reduce"), IsEmpty());
}

}  // namespace
}  // namespace sil::os
