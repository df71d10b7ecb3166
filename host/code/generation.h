#pragma once

#include <string>
#include <vector>

#include "codegen/generate.h"
#include "host/suite/test.h"

// What tests and `sil gen` both need to call the generator of CUDA.
namespace sil::code {

// Whether the type is one of the MATLAB subset's.
bool suits_generated_code(ElementType type, const std::string& cpp_type);
inline constexpr const char* kGeneratedCodeTakes =
    "it takes scalars and in, out and inout arrays of bool, float, double, cuComplex, "
    "cuDoubleComplex and integers of up to 32 bits, and single structs of those as inputs";

// `name` may be a field's. The type must suit generated code.
codegen::Argument generated_argument(const std::string& name, suite::Role role, ElementType type,
                                     std::vector<std::string> sizes);

// "f.m:7: cause".
std::string text_of(const codegen::Refusal& refusal);

}  // namespace sil::code
