#include "common/cxx/overloads.h"

#include <gmock/gmock.h>

namespace sil::cxx {
namespace {
using ::testing::ElementsAre;
using ::testing::Pair;

// Each as "name name* name=default;", where ! marks a pointer to const.
std::string forms_in(std::string_view text, std::string_view name) {
  std::string forms;
  for (const Overload& overload : overloads_of(tokenize(text), name)) {
    for (const Overload::Parameter& each : overload.parameters) {
      forms += each.name + (each.is_pointer ? each.is_const ? "!" : "*" : "") +
               (each.default_value.empty() ? " " : "=" + each.default_value + " ");
    }
    forms += ";";
  }
  return forms;
}

TEST(Overloads, HaveTheirParameters) {
  EXPECT_EQ(forms_in("void f(const float* __restrict__ x, float* const y, T<a, b> z = {1, 2});"
                     "int f(void) {} void f(const int k[3][4], int) {}",
                     "f"),
            "x! y* z={1, 2} ;;k!  ;");
}

TEST(Overloads, AreThoseOfTheNamedScope) {
  const char* text = R"(namespace a { void f(int in_a); struct B { void f(int in_b); }; }
    template <class T> void a::C<T>::f(int in_c) {}
    extern "C" { void f(int global); }
    template void f<int>(int instance);)";
  EXPECT_EQ(forms_in(text, "f<int>"), "global ;");
  EXPECT_EQ(forms_in(text, "::a::f"), "in_a ;");
  EXPECT_EQ(forms_in(text, "B::f"), "in_b ;");
  EXPECT_EQ(forms_in(text, "a::C<x::y>::f"), "in_c ;");
  EXPECT_EQ(qualifier_of("a::C<x::y>::f<p::q>"), "a::C<x::y>");
}

TEST(Enumerations, AreFoundByTheirNameOrTheirTypedef) {
  const Tokens tokens = tokenize(R"(namespace n { enum class E : unsigned char { a, b = a + 2, }; }
    typedef enum { c = 4 } E; struct S { enum Inner { d }; };)");
  const Enumeration scoped = enumeration_named(tokens, "n::E").value_or(Enumeration());
  EXPECT_EQ(scoped.underlying_type, "unsigned char");
  EXPECT_THAT(scoped.enumerators, ElementsAre(Pair("a", ""), Pair("b", "a + 2")));
  EXPECT_THAT(enumeration_named(tokens, "E").value_or(scoped).enumerators,
              ElementsAre(Pair("c", "4")));
  EXPECT_EQ(enumeration_named(tokens, "Inner").value_or(scoped).name, "S::Inner");
  EXPECT_FALSE(enumeration_named(tokens, "S"));
}

}  // namespace
}  // namespace sil::cxx
