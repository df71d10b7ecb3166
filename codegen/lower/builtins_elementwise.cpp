#include "codegen/lower/builtins.h"
#include "codegen/lower/operators.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
namespace {

Values each_element(const Call& call) {
  const std::size_t count = scalar_function(call.name)->arguments;
  call.expect(count, count);
  return {elementwise(call.b, call.name, call.arguments)};
}

Values bsxfun(const Call& call) {
  call.expect(3, 3);
  const Array& handle = *call.arguments[0];
  const ScalarFunction* function =
      handle.kind == Array::Kind::handle ? scalar_function(handle.text) : nullptr;
  if (function == nullptr || function->arguments != 2) {
    call.b.refuse_construct("bsxfun with anything but an element-wise built-in, such as @plus",
                            "Call the function itself; dimensions of 1 expand anyway.");
  }
  return {elementwise(call.b, handle.text, {call.arguments[1], call.arguments[2]})};
}

}  // namespace

void add_elementwise(Builtins& builtins) {
  builtins["bsxfun"] = bsxfun;
  for (const char* name :
       {"abs",  "sign",  "sqrt",  "exp",   "log",   "log2",   "log10", "sin",     "cos", "tan",
        "atan", "atan2", "hypot", "floor", "ceil",  "round",  "fix",   "mod",     "rem", "real",
        "imag", "conj",  "angle", "isnan", "isinf", "bitand", "bitor", "bitshift"}) {
    builtins[name] = each_element;
  }
}

}  // namespace sil::codegen::lower
