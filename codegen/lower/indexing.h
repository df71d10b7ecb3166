#pragma once

#include "codegen/lower/value.h"

namespace sil::codegen::lower {

// What `end` is in subscript number `which` of `subscripts`, counting from 0.
Expr extent_of(const Shape& shape, std::size_t which, std::size_t subscripts);

// `name(subscripts)`, where the variable `name` is `array`.
Value read_part(Builder& b, const std::string& name, const Value& array, const Values& subscripts);

// `name(subscripts) = value`, in place. The subscripts and the value may read `storage`.
void write_part(Builder& b, const std::string& name, const Symbol& storage, const Shape& shape,
                Values subscripts, Value value);

}  // namespace sil::codegen::lower
