#include "common/cxx/outline.h"

#include <gmock/gmock.h>

namespace sil::cxx {
namespace {

// "parent.name(){} " for each declaration, with the parts that it has.
std::string sketch_of(std::string_view text) {
  const std::vector<Declaration> outline = outline_of(tokenize(text));
  std::string sketch;
  for (const Declaration& each : outline) {
    if (each.is_class) sketch += "class:";
    if (each.parent) sketch.append(outline[*each.parent].name) += '.';
    sketch.append(each.name).append(each.parameters ? "()" : "").append(each.body ? "{} " : " ");
  }
  return sketch;
}

TEST(Outline, EntersScopesButNotFunctions) {
  EXPECT_EQ(sketch_of("namespace n { struct S final : B { public: int a : 3; void f(); } s; }"
                      "int t[] = {1, g(2)}; struct S h() { int local; }"),
            "n{} class:n.S{} S.a S.f() n.s t h(){} ");
}

TEST(Outline, NamesFunctionsAmongAttributesAndMacros) {
  for (const char* text :
       {"template <class T = int, int N = 2> __global__ void __launch_bounds__(N) f(T* p) {}",
        "decltype(x) f() noexcept(true) __attribute__((cold)) {}", "auto f() -> F<void(int)> {}",
        "API(int) f() {}", "void f() LOCKS(m) {}", "template <> void ns::f<float>(float) {}",
        "S::f() : a{1}, b(2), c{3} {}", "If<A ? B : C, void> f() {}"}) {
    EXPECT_EQ(sketch_of(text), "f(){} ") << text;
  }
  EXPECT_EQ(sketch_of("S& operator=(S) {} bool operator<(S, S) {} int operator()(int) {}"),
            "operator(){} operator(){} operator(){} ");
}

TEST(Outline, AMisreadHeadCostsNoLaterFunction) {
  EXPECT_THAT(sketch_of("template <int N, bool = N < 3> void f() {} void g() {}"),
              ::testing::EndsWith(" g(){} "));
}

}  // namespace
}  // namespace sil::cxx
