#pragma once

#include "codegen/lower/value.h"

// Calls of the runtime's functions on whole arrays.
namespace sil::codegen::lower {

inline Expr pointer(const char* kind, const Symbol& array, const Expr& count,
                    const Expr& offset = ir::index(0)) {
  return ir::call(kind, array->type, {ir::refer(array), offset, count});
}

inline void routine(Builder& b, const std::string& name, ir::Statement::Side side,
                    Exprs arguments) {
  b.add({.kind = ir::Statement::Kind::routine,
         .operands = std::move(arguments),
         .text = name,
         .side = side});
}

}  // namespace sil::codegen::lower
